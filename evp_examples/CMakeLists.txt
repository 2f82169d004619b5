# Each C file here is a whole program, and needs only libcrypto.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE OpenSSL::Crypto)
endforeach()

add_subdirectory(boringssl)
add_subdirectory(library)
add_subdirectory(udp)
