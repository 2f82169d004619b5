if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

add_library(test_jobs STATIC EXCLUDE_FROM_ALL heap.c job.c)
target_link_libraries(test_jobs PUBLIC test_driver_library polymac_internal)
if(TARGET polymac)
    target_link_libraries(test_jobs PUBLIC test_driver_evp)
endif()

# musl has no makecontext.
include(CheckSymbolExists)
check_symbol_exists(makecontext ucontext.h POLYMAC_HAS_MAKECONTEXT)
foreach(check wiping guard_page)
    if(NOT POLYMAC_HAS_MAKECONTEXT)
        polymac_add_skipped_test(${check} "the C library has no makecontext")
    elseif(POLYMAC_UNSAFE_DEBUG OR POLYMAC_SANITIZE)
        polymac_add_skipped_test(${check} "this is an unsafe debug build")
    else()
        add_executable(test_${check} ${check}.c)
        target_link_libraries(test_${check} PRIVATE test_jobs)
        foreach(front IN LISTS POLYMAC_TEST_FRONTS)
            foreach(backend IN LISTS POLYMAC_TEST_BACKENDS)
                polymac_add_test(${check}_${front}_${backend}
                                 COMMAND test_${check} ${front} ${backend})
            endforeach()
        endforeach()
    endif()
endforeach()

# Linked as by a plain `cc app.c libpolymac.a`, with each lazy call bound anew as if it were the first.
if(TARGET test_wiping)
    target_sources(test_wiping PRIVATE registers.c)
    target_link_options(test_wiping PRIVATE LINKER:-z,lazy)
    polymac_add_test(wiping_lazy COMMAND test_wiping library $<IF:$<BOOL:${POLYMAC_ARM64}>,neon,avx2>
                     ENVIRONMENT LD_BIND_NOT=1)
endif()

set(library POLYMAC_TEST_ARCHIVE=$<TARGET_FILE:polymac_core>)
if((POLYMAC_TARGET_IS_X86_64 OR POLYMAC_TARGET_IS_ARM64) AND NOT POLYMAC_SANITIZE)
    polymac_add_prove_test(secrets_divisions divisions.t ENVIRONMENT ${library})
endif()
if(POLYMAC_X86_64 OR POLYMAC_ARM64)
    polymac_add_prove_test(assembly_taint taint.t ENVIRONMENT ${library})
endif()

# The rest is for the builds of .ci/steps/70-secrets.sh.
find_path(VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
if(VALGRIND_INCLUDE_DIR)
    add_executable(test_constant_time EXCLUDE_FROM_ALL constant_time.c)
    target_link_libraries(test_constant_time PRIVATE test_jobs)
endif()
if(CMAKE_C_FLAGS MATCHES "-fstack-usage")
    polymac_add_prove_test(secrets_frames frames.t)
endif()
if(NOT CMAKE_C_FLAGS MATCHES "PM_VALGRIND")
    return()
endif()

function(add_constant_time_test name)
    add_test(NAME constant_time_${name} COMMAND valgrind --quiet --error-exitcode=1
                                                $<TARGET_FILE:test_constant_time> ${ARGN})
    polymac_set_test_environment(constant_time_${name})
endfunction()

# Valgrind has no AVX-512.
foreach(front IN LISTS POLYMAC_TEST_FRONTS)
    foreach(backend portable mulx avx2)
        add_constant_time_test(${front}_${backend} ${front} ${backend})
    endforeach()
endforeach()
add_constant_time_test(planted_branch library portable branch)
add_constant_time_test(planted_address library portable address)
set_tests_properties(constant_time_planted_branch PROPERTIES
                     PASS_REGULAR_EXPRESSION "Conditional jump or move depends on uninit")
set_tests_properties(constant_time_planted_address PROPERTIES
                     PASS_REGULAR_EXPRESSION "Use of uninitialised value of size")
if(POLYMAC_X86_64)
    polymac_add_prove_test(secrets_reach reach.t ENVIRONMENT ${library})
endif()
