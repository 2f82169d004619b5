add_executable(test_self_test self_test.c)
target_link_libraries(test_self_test PRIVATE test_support polymac_internal)
polymac_add_test(self_test EACH_BACKEND COMMAND test_self_test)

if(NOT (POLYMAC_X86_64 OR POLYMAC_ARM64) OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

set(library POLYMAC_TEST_ARCHIVE=$<TARGET_FILE:polymac_core>)
polymac_add_prove_test(assembly_convention convention.t ENVIRONMENT ${library})
polymac_add_prove_test(assembly_marks marks.t ENVIRONMENT ${library})
if(POLYMAC_ARM64 AND TARGET polymac-bench AND NOT POLYMAC_SANITIZE)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
    add_executable(test_answers_hwcap hwcap.c ../answers/reference/answers.c)
    target_link_libraries(test_answers_hwcap PRIVATE test_vectors test_driver_library)
    target_link_options(test_answers_hwcap PRIVATE LINKER:--wrap=getauxval)
    polymac_add_prove_test(neon_fallback fallback.t
                           ENVIRONMENT ${library} POLYMAC_EMULATOR=${emulator}
                                       POLYMAC_ANSWERS=$<TARGET_FILE:test_answers_hwcap>)
endif()

add_custom_command(OUTPUT wrappers.S wrappers.options
                   COMMAND ${PERL_EXECUTABLE} -I ${PROJECT_SOURCE_DIR}/test/support
                           ${CMAKE_CURRENT_SOURCE_DIR}/write_wrappers.pl ${CMAKE_NM}
                           $<TARGET_FILE:polymac_core> ${CMAKE_CURRENT_BINARY_DIR}
                   DEPENDS write_wrappers.pl polymac_core VERBATIM)
add_executable(test_reach reach.c ${CMAKE_CURRENT_BINARY_DIR}/wrappers.S)
target_link_libraries(test_reach PRIVATE test_jobs polymac_internal)
target_link_options(test_reach PRIVATE @${CMAKE_CURRENT_BINARY_DIR}/wrappers.options)
polymac_add_test(assembly_reach COMMAND test_reach ENVIRONMENT POLYMAC_BACKEND=auto)
