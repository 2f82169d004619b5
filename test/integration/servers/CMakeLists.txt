if(NOT TARGET polymac)
    return()
endif()

foreach(name nginx openssl ssh)
    polymac_add_prove_test(servers_${name} ${name}.t)
endforeach()
foreach(name haproxy stunnel)
    polymac_add_prove_test(servers_${name} proxy.t ENVIRONMENT POLYMAC_PROXY=${name})
endforeach()

if(OPENSSL_VERSION VERSION_GREATER_EQUAL 3.5 AND TARGET OpenSSL::SSL)
    add_executable(quic_echo quic_echo.c)
    target_link_libraries(quic_echo PRIVATE test_support OpenSSL::SSL)
    polymac_add_prove_test(servers_quic quic.t
                           ENVIRONMENT POLYMAC_QUIC_ECHO=$<TARGET_FILE:quic_echo>)
else()
    polymac_add_skipped_test(servers_quic "a QUIC server needs OpenSSL 3.5")
endif()
