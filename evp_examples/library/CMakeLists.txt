add_executable(without_openssl without_openssl.c)
target_link_libraries(without_openssl PRIVATE polymac::static)
