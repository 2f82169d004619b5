set(POLYMAC_OUTSIDE_VECTORS "" CACHE PATH "A folder of further test vectors: see docs/install.md")

# The reader of known answers, for any suite.
add_library(test_vectors OBJECT vectors.c)
target_include_directories(test_vectors PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)
target_link_libraries(test_vectors PUBLIC test_support)

polymac_add_prove_test(reference reference.t)
set(outside "")
if(POLYMAC_OUTSIDE_VECTORS)
    set(outside ${CMAKE_CURRENT_BINARY_DIR}/outside.txt)
    file(GLOB_RECURSE files ${POLYMAC_OUTSIDE_VECTORS}/*.txt)
    add_custom_command(OUTPUT ${outside} DEPENDS gather_outside.pl lib/Reference/Vectors.pm ${files}
                       COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/gather_outside.pl
                               ${POLYMAC_OUTSIDE_VECTORS} ${outside} VERBATIM)
    target_sources(test_vectors PRIVATE ${outside})
    polymac_add_prove_test(reference_outside reference.t
                           ENVIRONMENT POLYMAC_TEST_OUTSIDE=${POLYMAC_OUTSIDE_VECTORS})
else()
    polymac_add_skipped_test(reference_outside "POLYMAC_OUTSIDE_VECTORS is not set")
endif()
target_compile_definitions(test_vectors PRIVATE OWN_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/.."
                                                OUTSIDE_ANSWERS="${outside}")

foreach(front IN LISTS POLYMAC_TEST_FRONTS)
    add_executable(test_answers_${front} answers.c)
    target_link_libraries(test_answers_${front} PRIVATE test_vectors test_driver_${front})
    polymac_add_test(answers_${front} EACH_BACKEND COMMAND test_answers_${front})
    polymac_add_test(answers_outside_${front} EACH_BACKEND COMMAND test_answers_${front} outside)
endforeach()
