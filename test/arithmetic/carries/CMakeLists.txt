polymac_add_cmocka_test(carries_messages SOURCES messages.c field.c number.c
                        LIBRARIES polymac_internal)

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
