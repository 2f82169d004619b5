if(NOT CMAKE_CROSSCOMPILING)
    add_executable(test_carries_messages messages.c)
    target_link_libraries(test_carries_messages PRIVATE test_driver_library polymac_internal)
    polymac_add_prove_test(carries_messages messages.t
                           ENVIRONMENT POLYMAC_CHECKER=$<TARGET_FILE:test_carries_messages>)
endif()

set(joints hash/horner.c hash/powers.c hash/tree.c hash/two_level.c cipher/aead_chacha.c)
list(TRANSFORM joints PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
polymac_add_cmocka_test(carries_assertions SOURCES assertions.c ${joints}
                        LIBRARIES polymac_internal)
if(TARGET test_carries_assertions)
    target_compile_options(test_carries_assertions PRIVATE -UNDEBUG)
    add_dependencies(test_carries_assertions polymac_generated)
endif()

# It builds a program of its own, which no sanitizer would see.
if(NOT POLYMAC_SANITIZE)
    polymac_add_prove_test(carries_new_prime new_prime.t ENVIRONMENT CC=${CMAKE_C_COMPILER})
endif()
