polymac_add_cmocka_test(clhash SOURCES clhash.c LIBRARIES polymac_internal)
polymac_add_cmocka_test(clhash128_rank SOURCES clhash128_rank.c LIBRARIES polymac_core)
polymac_add_cmocka_test(vmac_keying SOURCES vmac_keying.c LIBRARIES polymac_internal)

if(TARGET OpenSSL::Crypto)
    polymac_add_cmocka_test(aes SOURCES aes.c LIBRARIES polymac_internal OpenSSL::Crypto)
    polymac_add_cmocka_test(vmac_arithmetic SOURCES vmac_arithmetic.c vmac_narrow.c
                            LIBRARIES polymac_internal OpenSSL::Crypto)
endif()

# Nothing else needs a C++ compiler, so one is looked for only where Crypto++ is installed.
find_path(CRYPTOPP_INCLUDE_DIR cryptopp/vmac.h)
find_library(CRYPTOPP_LIBRARY NAMES cryptopp crypto++)
if(CRYPTOPP_INCLUDE_DIR AND CRYPTOPP_LIBRARY)
    include(CheckLanguage)
    check_language(CXX)
endif()
if(CRYPTOPP_INCLUDE_DIR AND CRYPTOPP_LIBRARY AND CMAKE_CXX_COMPILER)
    enable_language(CXX)
    # The C++ compiler may be of another family, so it neither instruments nor links the test.
    add_library(cryptopp_peer STATIC cryptopp_peer.cpp)
    target_include_directories(cryptopp_peer SYSTEM PRIVATE ${CRYPTOPP_INCLUDE_DIR})
    target_compile_options(cryptopp_peer PRIVATE -fno-sanitize=all -Wall -Wextra -Wconversion)
    target_link_libraries(cryptopp_peer PRIVATE ${CRYPTOPP_LIBRARY})
    polymac_add_cmocka_test(vmac_cryptopp SOURCES vmac_cryptopp.c
                            LIBRARIES polymac_internal cryptopp_peer)
    if(TARGET test_vmac_cryptopp)
        set_target_properties(test_vmac_cryptopp PROPERTIES LINKER_LANGUAGE C)
    endif()
else()
    polymac_add_skipped_test(vmac_cryptopp "needs Crypto++ and a C++ compiler")
endif()
