# A failure is not cached, since the package may be installed later.
set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_REQUIRED_LIBRARIES gmp)
check_c_source_compiles("
    #include <gmp.h>
    int main(void) { return !gmp_version; }" POLYMAC_HAS_GMP)
if(POLYMAC_HAS_GMP)
    polymac_add_cmocka_test(carries_messages SOURCES messages.c field.c
                            LIBRARIES test_driver_library polymac_internal gmp)
else()
    unset(POLYMAC_HAS_GMP CACHE)
    polymac_add_skipped_test(carries_messages "GMP is not installed")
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
