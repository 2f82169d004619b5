find_package(Threads REQUIRED)

# Our MACs are checked against some of the frozen answers, which are compiled in.
set(vectors ${PROJECT_SOURCE_DIR}/test/answers/reference/known_answers.txt
            ${CMAKE_CURRENT_SOURCE_DIR}/answers.txt)
add_custom_command(OUTPUT answers.c
    COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/embed_answers.pl answers.c ${vectors}
    DEPENDS embed_answers.pl ${vectors} VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(bench_objects OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/answers.c)
target_include_directories(bench_objects PRIVATE .)
target_compile_definitions(bench_objects PRIVATE MODULES_FROM_TOOLS="${modules_from_tools}"
    POLYMAC_BENCH_VERSION="${PROJECT_VERSION}"
    POLYMAC_BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
target_link_libraries(bench_objects PUBLIC polymac_core OpenSSL::SSL Threads::Threads
                                           ${CMAKE_DL_LIBS})

add_executable(polymac-bench)
target_link_libraries(polymac-bench PRIVATE bench_objects)
set_target_properties(polymac-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(polymac-bench polymac)

# Builds peers/SOURCE.c as bench-peers/NAME.so, if the header and the library have the symbol.
include(CheckSymbolExists)
function(polymac_bench_peer name source header library symbol)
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
        target_include_directories(bench_${source} PRIVATE . ${PROJECT_SOURCE_DIR}/kernels/include)
        target_include_directories(bench_${source} SYSTEM PRIVATE ${CMAKE_REQUIRED_INCLUDES})
        target_link_libraries(bench_${source} PRIVATE ${CMAKE_REQUIRED_LIBRARIES})
        set_target_properties(bench_${source} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-peers)
        add_dependencies(polymac-bench bench_${source})
    endif()
endfunction()
polymac_bench_peer(libsodium sodium sodium.h sodium crypto_onetimeauth_poly1305)
polymac_bench_peer(libgcrypt gcrypt gcrypt.h gcrypt gcry_mac_open)
polymac_bench_peer(ipsec-mb ipsec_mb intel-ipsec-mb.h IPSec_MB init_mb_mgr_auto)
polymac_bench_peer(libaegis aegis aegis.h aegis aegis128x2_mac_reset)
polymac_bench_peer(blake3 blake3 blake3.h blake3 blake3_hasher_init_keyed)
# Debian keeps BoringSSL in `android` subfolders. Sanitizers refuse the way in which it is loaded.
if(NOT POLYMAC_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    polymac_bench_peer(boringssl boringssl openssl/aead.h android/libcrypto.so EVP_AEAD_CTX_init
                       android)
endif()
