# The prover runs none of the library, so a sanitizer would add nothing.
if(POLYMAC_SANITIZE OR (CMAKE_CROSSCOMPILING AND NOT POLYMAC_ARM64))
    return()
endif()

# The prover runs on the host, so a cross build needs POLYMAC_PROVER in the environment: the folder
# of a native build.
if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(core)
endif()
if(NOT TARGET proof_core AND NOT DEFINED ENV{POLYMAC_PROVER})
    polymac_add_skipped_test(proof "the prover needs a native 64-bit build, GMP and Math::GMP")
    return()
endif()

function(add_prover_test name script)
    polymac_add_prove_test(proof_${name} ${script} ENVIRONMENT CC=${CMAKE_C_COMPILER} ${ARGN})
endfunction()

# The proofs of the routines that match. test/run.sh leaves out those with the label `slow`.
function(add_proofs name pattern)
    add_prover_test(${name} proofs.t "POLYMAC_PROOFS=^pm_(${pattern})")
    set_tests_properties(proof_${name} PROPERTIES LABELS "${ARGN}")
endfunction()

add_prover_test(coverage coverage.t)
add_prover_test(bounds bounds.t)
add_prover_test(specifications specifications.t)
add_proofs(1305 "1305|prime")
add_proofs(1271 1271 slow)
add_proofs(other_primes "(?!1305|1271)[0-9]" slow)
if(POLYMAC_X86_64 OR POLYMAC_ARM64)
    add_proofs(clhash clhash_ slow)
    add_proofs(ciphers "aes|chacha20|gcm|siv")
    add_proofs(other_hashes "(?![0-9]|prime|clhash_|aes|chacha20|gcm|siv)" slow)
endif()
if(POLYMAC_ARM64)
    add_prover_test(instructions_neon instructions_arm64.t)
endif()
if(NOT POLYMAC_X86_64)
    return()
endif()

add_prover_test(faults faults.t)
add_prover_test(kernel_faults kernel_faults.t)
set_tests_properties(proof_kernel_faults PROPERTIES LABELS slow)

set(tools POLYMAC_NM=${CMAKE_NM} POLYMAC_OBJCOPY=${CMAKE_OBJCOPY})
add_prover_test(instructions instructions.t ${tools})
add_prover_test(instructions_avx512 instructions.t ${tools} POLYMAC_WIDE=1)
