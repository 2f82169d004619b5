add_library(test_cipher_support STATIC EXCLUDE_FROM_ALL answers.c)
target_compile_definitions(test_cipher_support PRIVATE
    FROZEN_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/known_answers.txt"
    WYCHEPROOF="${PROJECT_SOURCE_DIR}/../shared/vectors/public/chacha20_poly1305_test.json")
target_link_libraries(test_cipher_support PUBLIC test_support polymac_core)

foreach(name chacha20 aead aead_rules)
    polymac_add_cmocka_test(cipher_${name} SOURCES ${name}_test.c
                            LIBRARIES test_cipher_support polymac_internal)
endforeach()

if(TARGET polymac)
    foreach(name evp differential)
        polymac_add_cmocka_test(cipher_${name} SOURCES ${name}_test.c evp.c
                                LIBRARIES test_cipher_support test_module_support)
    endforeach()
endif()

polymac_add_prove_test(cipher_reference reference.t)
