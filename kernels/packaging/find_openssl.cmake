# Sets POLYMAC_HAS_LIBCRYPTO, which is false in a cross build that has only OpenSSL's headers.
if(NOT CMAKE_CROSSCOMPILING)
    find_package(OpenSSL 3.0 REQUIRED)
    set(POLYMAC_HAS_LIBCRYPTO ON)
    return()
endif()

# Left alone, FindOpenSSL asks pkg-config, which knows the host's libraries.
if(OPENSSL_INCLUDE_DIR)
    get_filename_component(prefix ${OPENSSL_INCLUDE_DIR} DIRECTORY)
    list(APPEND CMAKE_PREFIX_PATH ${prefix})
endif()
list(APPEND CMAKE_PREFIX_PATH ${OPENSSL_ROOT_DIR})
find_package(OpenSSL 3.0)
if(NOT EXISTS "${OPENSSL_INCLUDE_DIR}/openssl/core_dispatch.h")
    message(FATAL_ERROR "Name the folder of OpenSSL 3's headers with -DOPENSSL_INCLUDE_DIR.")
endif()

# Debian keeps some of the headers in a folder for each architecture.
set(own_headers ${OPENSSL_INCLUDE_DIR}/${CMAKE_LIBRARY_ARCHITECTURE})
if(EXISTS ${own_headers}/openssl)
    include_directories(SYSTEM ${own_headers})
endif()

if(OPENSSL_FOUND)
    include(CheckFunctionExists)
    set(CMAKE_REQUIRED_LIBRARIES OpenSSL::Crypto)
    check_function_exists(EVP_MAC_fetch POLYMAC_HAS_LIBCRYPTO)
    unset(CMAKE_REQUIRED_LIBRARIES)
endif()
if(NOT POLYMAC_HAS_LIBCRYPTO)
    message(STATUS "polymac: no libcrypto for this target, so polymac-check, polymac-bench, "
                   "the examples and the tests are left out")
    set(POLYMAC_TESTS OFF)
    set(POLYMAC_HOST_MODULESDIR ${CMAKE_INSTALL_FULL_LIBDIR}/ossl-modules)
endif()
