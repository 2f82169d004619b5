if(NOT TARGET polymac)
    return()
endif()

foreach(suite life_cycle parameters sequences drop_in loading)
    polymac_add_cmocka_test(provider_${suite} SOURCES ${suite}.c calls.c subject.c
                            LIBRARIES test_module_support)
endforeach()
polymac_add_cmocka_test(provider_known_answers SOURCES known_answers.c calls.c
                        LIBRARIES test_module_support test_vectors)
