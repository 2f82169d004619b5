# Other suites link these two.
add_library(test_cipher_support STATIC EXCLUDE_FROM_ALL model.c)
target_link_libraries(test_cipher_support PUBLIC test_driver_library PRIVATE polymac_internal)
if(TARGET polymac)
    add_library(test_cipher_evp_support STATIC EXCLUDE_FROM_ALL evp.c misuse.c sequences.c)
    target_link_libraries(test_cipher_evp_support PUBLIC test_cipher_support test_driver_evp)
endif()

foreach(name aead aead_rules)
    polymac_add_cmocka_test(cipher_${name} EACH_BACKEND SOURCES ${name}_test.c
                            LIBRARIES test_cipher_support polymac_internal)
endforeach()
foreach(front IN LISTS POLYMAC_TEST_FRONTS)
    polymac_add_cmocka_test(cipher_life_cycle_${front} EACH_BACKEND SOURCES life_cycle.c
                            LIBRARIES test_cipher_support test_driver_${front})
endforeach()

if(TARGET polymac)
    foreach(name evp differential)
        polymac_add_cmocka_test(cipher_${name} EACH_BACKEND SOURCES ${name}_test.c
                                LIBRARIES test_cipher_evp_support)
    endforeach()
    if(OPENSSL_VERSION VERSION_LESS 3.2) # else cipher_differential compares it
        polymac_add_skipped_test(cipher_siv "this OpenSSL has no AES-GCM-SIV")
    endif()
    polymac_add_cmocka_test(cipher_evp_skey SOURCES skey_test.c LIBRARIES test_cipher_evp_support)
    polymac_add_cmocka_test(cipher_evp_memory SOURCES memory_test.c
                            LIBRARIES test_cipher_evp_support OpenSSL::SSL)
endif()
