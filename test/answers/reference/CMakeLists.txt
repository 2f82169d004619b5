set(outside ${PROJECT_SOURCE_DIR}/../shared/vectors)
set(boringssl ${CMAKE_CURRENT_BINARY_DIR}/boringssl.txt)

# The reader of vector files, for any suite.
add_library(test_vectors STATIC vectors.c)
target_link_libraries(test_vectors PUBLIC test_support polymac_core)
target_compile_definitions(test_vectors INTERFACE
    VECTORS_FROZEN="${CMAKE_CURRENT_SOURCE_DIR}/known_answers.txt"
    VECTORS_PUBLISHED="${CMAKE_CURRENT_SOURCE_DIR}/published.txt"
    VECTORS_OUTSIDE="${outside}"
    VECTORS_BORINGSSL="${boringssl}")

# A test that reads VECTORS_BORINGSSL sets FIXTURES_REQUIRED to boringssl_vectors.
add_test(NAME boringssl_vectors COMMAND ${PERL_EXECUTABLE}
         ${CMAKE_CURRENT_SOURCE_DIR}/convert_boringssl.pl ${outside}/boringssl ${boringssl})
set_tests_properties(boringssl_vectors PROPERTIES FIXTURES_SETUP boringssl_vectors
                                                  SKIP_RETURN_CODE 77)

polymac_add_prove_test(reference reference.t)
polymac_add_prove_test(reference_outside reference.t ENVIRONMENT POLYMAC_TEST_OUTSIDE=${outside})
