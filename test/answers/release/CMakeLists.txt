if(NOT TARGET polymac OR NOT TARGET polymac_shared)
    return()
endif()

set(test ${PROJECT_SOURCE_DIR}/test)
add_executable(release_answers ${test}/answers/reference/answers.c ${test}/driver/driver.c
                               ${test}/driver/library.c)
target_link_libraries(release_answers PRIVATE polymac::polymac test_vectors)
polymac_add_prove_test(release release.t ENVIRONMENT RELEASE_ANSWERS=$<TARGET_FILE:release_answers>)
