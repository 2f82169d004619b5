if(NOT TARGET polymac)
    return()
endif()

foreach(suite life_cycle parameters sequences drop_in loading)
    polymac_add_cmocka_test(provider_${suite} SOURCES ${suite}.c calls.c subject.c
                            LIBRARIES test_module_support)
endforeach()
polymac_add_cmocka_test(provider_known_answers SOURCES known_answers.c calls.c
                        LIBRARIES test_module_support test_vectors)

# The suites above use the automatic backend, which is never avx512.
foreach(suite life_cycle sequences drop_in)
    if(TARGET test_provider_${suite})
        add_test(NAME provider_${suite}_avx512 COMMAND test_provider_${suite})
        polymac_set_test_environment(provider_${suite}_avx512 POLYMAC_TEST_BACKEND=avx512)
    endif()
endforeach()
