find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
find_program(PROVE_EXECUTABLE prove)

# Helpers for C tests, included as "support/NAME.h". test_module_support adds OpenSSL.
add_library(test_support STATIC EXCLUDE_FROM_ALL cases.c guard.c hex.c random.c)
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

# For each front of test/driver, there is a library test_driver_FRONT.
set(fronts library)
if(TARGET polymac)
    list(APPEND fronts evp)
endif()
set(POLYMAC_TEST_FRONTS ${fronts} CACHE INTERNAL "")

set(backends mulx avx2 avx512)
if(POLYMAC_TARGET_IS_ARM64)
    set(backends neon)
endif()
set(POLYMAC_TEST_BACKENDS portable ${backends} CACHE INTERNAL "")

# A test shows as skipped if it exits with 77, or if it passes and says that a part could not run:
# by cmocka's skip(), by Test::More's skip, or in a line that starts with "skipped: ".
#
# Each function below also takes these:
#   ENVIRONMENT name=value...
#   EACH_BACKEND   adds NAME_portable, NAME_mulx and so on, with POLYMAC_TEST_BACKEND set, so that
#                  a backend that the CPU lacks is skipped by itself

# polymac_add_test(NAME COMMAND program argument...), where the program may be a target.
function(polymac_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EACH_BACKEND" "" "COMMAND;ENVIRONMENT")
    if(arg_EACH_BACKEND)
        foreach(backend IN LISTS POLYMAC_TEST_BACKENDS)
            polymac_add_test(${name}_${backend} COMMAND ${arg_COMMAND}
                             ENVIRONMENT ${arg_ENVIRONMENT} POLYMAC_TEST_BACKEND=${backend})
        endforeach()
        return()
    endif()
    list(POP_FRONT arg_COMMAND program)
    if(TARGET ${program})
        set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}>)
    endif()
    add_test(NAME ${name} COMMAND ${PERL_EXECUTABLE} ${PROJECT_SOURCE_DIR}/test/support/run_test.pl
                                  ${program} ${arg_COMMAND})
    polymac_set_test_environment(${name} ${arg_ENVIRONMENT})
endfunction()

# For a test that cannot be built here.
function(polymac_add_skipped_test name reason)
    polymac_add_test(${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
endfunction()

# polymac_add_cmocka_test(NAME SOURCES file... [LIBRARIES target...]) builds test_NAME.
function(polymac_add_cmocka_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EACH_BACKEND" "" "SOURCES;LIBRARIES;ENVIRONMENT")
    if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
        polymac_add_skipped_test(${name} "cmocka is not installed")
        return()
    endif()
    add_executable(test_${name} ${arg_SOURCES})
    target_include_directories(test_${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} test_support ${CMOCKA_LIBRARY})
    set(each "")
    if(arg_EACH_BACKEND)
        set(each EACH_BACKEND)
    endif()
    polymac_add_test(${name} ${each} COMMAND test_${name} ENVIRONMENT ${arg_ENVIRONMENT})
endfunction()

# polymac_add_prove_test(NAME SCRIPT)
function(polymac_add_prove_test name script)
    if(NOT PROVE_EXECUTABLE)
        polymac_add_skipped_test(${name} "prove is not installed")
        return()
    endif()
    polymac_add_test(${name} COMMAND ${PROVE_EXECUTABLE} -v -I ${PROJECT_SOURCE_DIR}/test/support
                                     ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

# No test reads the system's openssl.cnf.
function(polymac_set_test_environment name)
    set(environment OPENSSL_CONF=/dev/null POLYMAC_SOURCE_DIR=${PROJECT_SOURCE_DIR}
                    POLYMAC_BUILD_DIR=${PROJECT_BINARY_DIR} POLYMAC_PRELOAD=${POLYMAC_PRELOAD}
                    ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
    # In a new build ctest knows no times, and a long test that starts last leaves a core idle.
    if(name MATCHES "^(proof_|kernels_|assembly_|avx512_bochs|reference$)")
        set_tests_properties(${name} PROPERTIES COST 10)
    endif()
endfunction()

polymac_add_prove_test(support_run_test run_test.t)
