if(NOT TARGET polymac-bench)
    return()
endif()

# The program with a planted fault, which its checks must catch.
add_executable(bench_with_fault fault.c)
target_link_libraries(bench_with_fault PRIVATE bench_objects)
target_link_options(bench_with_fault PRIVATE LINKER:--wrap=EVP_MAC_update)

polymac_add_prove_test(bench bench.t ENVIRONMENT BENCH_WITH_FAULT=$<TARGET_FILE:bench_with_fault>)

# Other libraries for the benchmark. Builds peers/SOURCE.c as bench-peers/SOURCE.so, if the header
# and the library have the symbol.
include(CheckSymbolExists)
function(polymac_bench_peer source header library symbol)
    string(TOUPPER POLYMAC_${source} prefix)
    find_path(${prefix}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN})
    find_library(${prefix}_LIBRARY ${library})
    if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
        return()
    endif()
    set(CMAKE_REQUIRED_INCLUDES ${${prefix}_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${${prefix}_LIBRARY})
    check_symbol_exists(${symbol} ${header} ${prefix}_WORKS)
    if(${prefix}_WORKS)
        add_library(bench_${source} MODULE peers/${source}.c)
        target_include_directories(bench_${source} PRIVATE ${PROJECT_SOURCE_DIR}/provider/tools
                                                           ${PROJECT_SOURCE_DIR}/kernels/include)
        target_include_directories(bench_${source} SYSTEM PRIVATE ${CMAKE_REQUIRED_INCLUDES})
        target_link_libraries(bench_${source} PRIVATE ${CMAKE_REQUIRED_LIBRARIES})
        set_target_properties(bench_${source} PROPERTIES PREFIX "" OUTPUT_NAME ${source}
                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-peers)
        add_dependencies(polymac-bench bench_${source})
    endif()
endfunction()
polymac_bench_peer(sodium sodium.h sodium crypto_onetimeauth_poly1305)
polymac_bench_peer(gcrypt gcrypt.h gcrypt gcry_mac_open)
polymac_bench_peer(ipsec_mb intel-ipsec-mb.h IPSec_MB init_mb_mgr_auto)
polymac_bench_peer(aegis aegis.h aegis aegis128x2_mac_reset)
polymac_bench_peer(blake3 blake3.h blake3 blake3_hasher_init_keyed)
# Debian keeps BoringSSL in `android` subfolders. Sanitizers refuse the binding that it needs.
if(NOT POLYMAC_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    polymac_bench_peer(boringssl openssl/aead.h android/libcrypto.so EVP_AEAD_CTX_init android)
endif()
