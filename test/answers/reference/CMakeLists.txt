set(outside ${PROJECT_SOURCE_DIR}/../shared/vectors)
set(public ${CMAKE_CURRENT_BINARY_DIR}/public.txt)

# The reader of vector files, for any suite.
add_library(test_vectors STATIC vectors.c)
target_include_directories(test_vectors PUBLIC ${PROJECT_SOURCE_DIR}/kernels/include)
target_link_libraries(test_vectors PUBLIC test_support)
target_compile_definitions(test_vectors INTERFACE
    VECTORS_FROZEN="${CMAKE_CURRENT_SOURCE_DIR}/known_answers.txt"
    VECTORS_PUBLISHED="${CMAKE_CURRENT_SOURCE_DIR}/published.txt"
    VECTORS_OUTSIDE="${outside}"
    VECTORS_PUBLIC="${public}")

# A test that reads VECTORS_PUBLIC sets FIXTURES_REQUIRED to public_vectors.
add_test(NAME public_vectors COMMAND ${PERL_EXECUTABLE}
         ${CMAKE_CURRENT_SOURCE_DIR}/convert_public.pl ${outside}/public ${public})
set_tests_properties(public_vectors PROPERTIES FIXTURES_SETUP public_vectors SKIP_RETURN_CODE 77)

polymac_add_prove_test(reference reference.t)
