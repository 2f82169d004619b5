# Other suites link these two.
add_library(test_cipher_support STATIC EXCLUDE_FROM_ALL model.c)
target_link_libraries(test_cipher_support PUBLIC test_driver_library PRIVATE polymac_internal)
if(TARGET polymac)
    add_library(test_cipher_evp_support STATIC EXCLUDE_FROM_ALL evp.c misuse.c sequences.c)
    target_link_libraries(test_cipher_evp_support PUBLIC test_cipher_support test_driver_evp)
endif()

foreach(name chacha20 aead aead_rules)
    polymac_add_cmocka_test(cipher_${name} EACH_BACKEND SOURCES ${name}_test.c
                            LIBRARIES test_cipher_support polymac_internal)
endforeach()
foreach(front IN LISTS POLYMAC_TEST_FRONTS)
    polymac_add_cmocka_test(cipher_life_cycle_${front} EACH_BACKEND SOURCES life_cycle.c
                            LIBRARIES test_cipher_support test_driver_${front})
endforeach()
polymac_add_prove_test(cipher_reference reference.t)

find_path(SODIUM_INCLUDE_DIR sodium.h)
find_library(SODIUM_LIBRARY sodium)
if(SODIUM_INCLUDE_DIR AND SODIUM_LIBRARY)
    polymac_add_cmocka_test(cipher_sodium SOURCES sodium_test.c
                            LIBRARIES test_cipher_support ${SODIUM_LIBRARY})
    if(TARGET test_cipher_sodium)
        target_include_directories(test_cipher_sodium SYSTEM PRIVATE ${SODIUM_INCLUDE_DIR})
    endif()
else()
    polymac_add_skipped_test(cipher_sodium "libsodium is not installed")
endif()

if(TARGET polymac)
    foreach(name evp differential)
        polymac_add_cmocka_test(cipher_${name} EACH_BACKEND SOURCES ${name}_test.c
                                LIBRARIES test_cipher_evp_support)
    endforeach()
    polymac_add_cmocka_test(cipher_evp_siv SOURCES siv_test.c LIBRARIES test_cipher_evp_support)
    polymac_add_cmocka_test(cipher_evp_skey SOURCES skey_test.c LIBRARIES test_cipher_evp_support)
    polymac_add_cmocka_test(cipher_evp_memory SOURCES memory_test.c
                            LIBRARIES test_cipher_evp_support OpenSSL::SSL)
endif()
