# The guest has no operating system, so no sanitizer's runtime can run in it.
if(NOT POLYMAC_X86_64 OR POLYMAC_SANITIZE OR CMAKE_C_FLAGS MATCHES "sanitize|coverage")
    polymac_add_prove_test(avx512_bochs bochs.t)
    return()
endif()

add_library(avx512_trial OBJECT trial.c)
target_link_libraries(avx512_trial PUBLIC test_driver_library)

add_executable(avx512_planner planner.c)
target_link_libraries(avx512_planner PRIVATE avx512_trial test_vectors test_cipher_support
                                             polymac_internal)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/guest.ld)
add_executable(avx512_guest boot.S guest.c libc.S machine.c watch.S)
target_link_libraries(avx512_guest PRIVATE avx512_trial)
target_link_options(avx512_guest PRIVATE -nostdlib -static -Wl,--build-id=none -Wl,-T,${script})
# If some compiler flag needs more than libc.S has, only this test fails, not the build.
target_link_options(avx512_guest PRIVATE -Wl,--warn-unresolved-symbols)
set_target_properties(avx512_guest PROPERTIES LINK_DEPENDS ${script})

polymac_add_prove_test(avx512_bochs bochs.t
                       ENVIRONMENT POLYMAC_GUEST=$<TARGET_FILE:avx512_guest>
                                   POLYMAC_NM=${CMAKE_NM} POLYMAC_OBJCOPY=${CMAKE_OBJCOPY})
