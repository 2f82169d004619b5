if(NOT TARGET polymac OR NOT TARGET polymac_shared)
    return()
endif()

add_executable(release_answers answers.c)
target_link_libraries(release_answers PRIVATE polymac::polymac test_support OpenSSL::Crypto)
polymac_add_prove_test(release release.t ENVIRONMENT RELEASE_ANSWERS=$<TARGET_FILE:release_answers>)
