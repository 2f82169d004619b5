# Debian keeps BoringSSL (android-libboringssl-dev) in `android` subfolders.
find_path(BORINGSSL_INCLUDE_DIR openssl/poly1305.h PATH_SUFFIXES android)
find_library(BORINGSSL_LIBRARY android/libcrypto.so)
if(BORINGSSL_INCLUDE_DIR AND BORINGSSL_LIBRARY)
    add_executable(beside_boringssl beside_boringssl.c)
    target_include_directories(beside_boringssl SYSTEM PRIVATE ${BORINGSSL_INCLUDE_DIR})
    target_link_libraries(beside_boringssl PRIVATE polymac::static ${BORINGSSL_LIBRARY})
endif()
