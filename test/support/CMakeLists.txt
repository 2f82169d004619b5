find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
find_program(PROVE_EXECUTABLE prove)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(STATUS "cmocka not found: the C tests are skipped")
endif()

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
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} ${CMOCKA_LIBRARY})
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
                    POLYMAC_BUILD_DIR=${PROJECT_BINARY_DIR} ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()
