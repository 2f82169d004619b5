find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
find_program(PROVE_EXECUTABLE prove)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(STATUS "cmocka not found: the C tests are skipped")
endif()

# Helpers for C tests, included as "support/NAME.h". test_module_support adds OpenSSL.
add_library(test_support STATIC EXCLUDE_FROM_ALL guard.c hex.c random.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/test)
if(TARGET polymac)
    add_library(test_module_support STATIC EXCLUDE_FROM_ALL ledger.c module.c)
    target_compile_definitions(test_module_support PRIVATE TEST_BUILD_DIR="${PROJECT_BINARY_DIR}")
    target_link_libraries(test_module_support PUBLIC test_support polymac_core OpenSSL::Crypto)
    add_dependencies(test_module_support polymac)
endif()

# A program built without ASan can load our module only if the runtime is loaded first.
set(runtime "")
if(POLYMAC_SANITIZE MATCHES "address")
    set(runtime libasan.so)
    if(CMAKE_C_COMPILER_ID MATCHES "Clang")
        set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
    endif()
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${runtime}
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
set(POLYMAC_PRELOAD "${runtime}" CACHE INTERNAL "The sanitizer runtime for stock programs")

# polymac_add_cmocka_test(NAME SOURCES file... [LIBRARIES target...] [ENVIRONMENT name=value...])
# A program that exits with 77 is reported as skipped.
function(polymac_add_cmocka_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;ENVIRONMENT")
    if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
        return()
    endif()
    add_executable(test_${name} ${arg_SOURCES})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/test)
    target_include_directories(test_${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} test_support ${CMOCKA_LIBRARY})
    add_test(NAME ${name} COMMAND test_${name})
    polymac_set_test_environment(${name} ${arg_ENVIRONMENT})
endfunction()

# polymac_add_prove_test(NAME SCRIPT [ENVIRONMENT name=value...])
function(polymac_add_prove_test name script)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${PROVE_EXECUTABLE} -v -I ${PROJECT_SOURCE_DIR}/test/support
                                  ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    polymac_set_test_environment(${name} ${arg_ENVIRONMENT})
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Result: NOTESTS")
endfunction()

# No test reads the system's openssl.cnf.
function(polymac_set_test_environment name)
    set(environment OPENSSL_CONF=/dev/null POLYMAC_SOURCE_DIR=${PROJECT_SOURCE_DIR}
                    POLYMAC_BUILD_DIR=${PROJECT_BINARY_DIR} POLYMAC_PRELOAD=${POLYMAC_PRELOAD}
                    ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()
