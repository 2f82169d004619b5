polymac_add_cmocka_test(cpu SOURCES cpu.c LIBRARIES polymac_internal)
polymac_add_cmocka_test(table SOURCES table.c LIBRARIES polymac_core)
polymac_add_cmocka_test(library SOURCES library.c subject.c LIBRARIES polymac_core)
polymac_add_cmocka_test(kernels SOURCES main.c answers.c lengths.c memory.c streaming.c subject.c
                        LIBRARIES polymac_core test_vectors
                        ENVIRONMENT POLYMAC_TEST_BACKEND=portable)
if(NOT TARGET test_kernels)
    return()
endif()

# `kernels` is the portable backend. Each other one is a test of its own, so that ctest shows which
# were skipped.
foreach(backend mulx avx2 avx512)
    add_test(NAME kernels_${backend} COMMAND test_kernels)
    polymac_set_test_environment(kernels_${backend} POLYMAC_TEST_BACKEND=${backend})
endforeach()

add_test(NAME kernels_outside COMMAND test_kernels --outside)
polymac_set_test_environment(kernels_outside)
set_tests_properties(kernels_outside PROPERTIES FIXTURES_REQUIRED boringssl_vectors)
