if(NOT TARGET polymac)
    return()
endif()
find_package(Threads REQUIRED)

set(vectors ${PROJECT_SOURCE_DIR}/test/answers/reference/known_answers.txt
            ${CMAKE_CURRENT_SOURCE_DIR}/peer_answers.txt)
add_custom_command(OUTPUT answers.c
    COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/embed_answers.pl answers.c ${vectors}
    DEPENDS embed_answers.pl ${vectors} VERBATIM)

add_library(bench_objects OBJECT check.c crew.c driver_direct.c driver_evp_cipher.c driver_evp_mac.c
            fatal.c main.c measure.c options.c providers.c report.c roster.c workload.c
            ${CMAKE_CURRENT_BINARY_DIR}/answers.c)
target_include_directories(bench_objects PRIVATE .)
target_link_libraries(bench_objects PUBLIC polymac_core test_support OpenSSL::Crypto
                                           Threads::Threads)

# A peer is built in if its header and library have the symbol.
# DRIVER_NAME is then its driver, and else NULL.
include(CheckSymbolExists)
function(polymac_bench_peer name header library symbol)
    string(TOUPPER ${name} upper)
    find_path(POLYMAC_${upper}_INCLUDE_DIR ${header})
    find_library(POLYMAC_${upper}_LIBRARY ${library})
    set(driver NULL)
    if(POLYMAC_${upper}_INCLUDE_DIR AND POLYMAC_${upper}_LIBRARY)
        set(CMAKE_REQUIRED_INCLUDES ${POLYMAC_${upper}_INCLUDE_DIR})
        set(CMAKE_REQUIRED_LIBRARIES ${POLYMAC_${upper}_LIBRARY})
        check_symbol_exists(${symbol} ${header} POLYMAC_${upper}_WORKS)
        if(POLYMAC_${upper}_WORKS)
            set(driver "&driver_${name}")
            target_sources(bench_objects PRIVATE driver_${name}.c)
            target_include_directories(bench_objects SYSTEM PRIVATE ${CMAKE_REQUIRED_INCLUDES})
            target_link_libraries(bench_objects PUBLIC ${CMAKE_REQUIRED_LIBRARIES})
        endif()
    endif()
    target_compile_definitions(bench_objects PRIVATE DRIVER_${upper}=${driver})
endfunction()
polymac_bench_peer(sodium sodium.h sodium crypto_onetimeauth_poly1305)
polymac_bench_peer(gcrypt gcrypt.h gcrypt gcry_mac_open)
polymac_bench_peer(ipsec_mb intel-ipsec-mb.h IPSec_MB init_mb_mgr_auto)

add_executable(polymac-bench)
target_link_libraries(polymac-bench PRIVATE bench_objects)
set_target_properties(polymac-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(polymac-bench polymac)

# The same with a planted fault, which its checks must catch.
add_executable(bench_with_fault fault.c)
target_link_libraries(bench_with_fault PRIVATE bench_objects)
target_link_options(bench_with_fault PRIVATE LINKER:--wrap=EVP_MAC_update)

polymac_add_prove_test(bench bench.t ENVIRONMENT BENCH_WITH_FAULT=$<TARGET_FILE:bench_with_fault>)
