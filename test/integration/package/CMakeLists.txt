set(environment POLYMAC_SANITIZE=${POLYMAC_SANITIZE} POLYMAC_LIBDIR=${CMAKE_INSTALL_LIBDIR}
                POLYMAC_LIBCRYPTO=${OPENSSL_CRYPTO_LIBRARY})

# These run the host's own compiler and binary tools.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

polymac_add_prove_test(package_library library.t ENVIRONMENT ${environment})
# An absolute folder would put files outside the prefixes that the test chooses.
if(TARGET polymac AND POLYMAC_INSTALL AND NOT POLYMAC_MODULESDIR
   AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
    polymac_add_prove_test(package_install install.t ENVIRONMENT ${environment})
endif()
