file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(bench_objects OBJECT ${sources})
target_compile_definitions(bench_objects PRIVATE MODULES_FROM_TOOLS="${modules_from_tools}"
    POLYMAC_BENCH_VERSION="${PROJECT_VERSION}"
    POLYMAC_BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
if(POLYMAC_SANITIZE OR CMAKE_C_FLAGS MATCHES "-fsanitize")
    target_compile_definitions(bench_objects PRIVATE SANITIZED)
endif()
target_link_libraries(bench_objects PUBLIC polymac_timing OpenSSL::SSL)

add_executable(polymac-bench)
target_link_libraries(polymac-bench PRIVATE bench_objects)
set_target_properties(polymac-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(polymac-bench polymac)
