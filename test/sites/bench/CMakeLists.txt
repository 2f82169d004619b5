if(NOT TARGET polymac-bench)
    return()
endif()

# The program with a planted fault, which its checks must catch.
add_executable(bench_with_fault fault.c)
target_link_libraries(bench_with_fault PRIVATE bench_objects)
target_link_options(bench_with_fault PRIVATE LINKER:--wrap=EVP_MAC_update)

polymac_add_prove_test(bench bench.t ENVIRONMENT BENCH_WITH_FAULT=$<TARGET_FILE:bench_with_fault>)
