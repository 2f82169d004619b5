polymac_add_cmocka_test(cpu SOURCES cpu.c LIBRARIES polymac_internal)
polymac_add_cmocka_test(table SOURCES table.c LIBRARIES polymac_core)
polymac_add_cmocka_test(library SOURCES library.c subject.c LIBRARIES polymac_core)
polymac_add_cmocka_test(kernels SOURCES main.c answers.c lengths.c memory.c streaming.c subject.c
                        LIBRARIES polymac_core test_vectors EACH_BACKEND)
if(TARGET test_kernels)
    polymac_add_test(kernels_outside COMMAND test_kernels --outside)
    set_tests_properties(kernels_outside PROPERTIES FIXTURES_REQUIRED boringssl_vectors)
endif()
