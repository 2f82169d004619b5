# The prover runs none of the library, so a sanitizer would add nothing.
execute_process(COMMAND ${PERL_EXECUTABLE} -MMath::GMP -e 1 RESULT_VARIABLE lacks_gmp ERROR_QUIET)
if(POLYMAC_SANITIZE OR (CMAKE_CROSSCOMPILING AND NOT POLYMAC_ARM64))
    return()
elseif(lacks_gmp)
    polymac_add_skipped_test(proof "Perl's Math::GMP is not installed")
    return()
endif()

polymac_add_prove_test(proof_coverage coverage.t ENVIRONMENT POLYMAC_CTEST=${CMAKE_CTEST_COMMAND})
polymac_add_prove_test(proof_portable proofs.t ENVIRONMENT POLYMAC_PROOFS=_portable_)
if(POLYMAC_ARM64)
    polymac_add_prove_test(proof_neon proofs.t ENVIRONMENT POLYMAC_PROOFS=_neon)
    polymac_add_prove_test(proof_instructions_neon instructions_arm64.t)
endif()
if(NOT POLYMAC_X86_64)
    return()
endif()

# .ci/steps/72-proofs.sh adds the slow proofs and the mutants.
set(poly1305 "1305_(?!portable)|chacha20")
polymac_add_prove_test(proof_1305 proofs.t ENVIRONMENT "POLYMAC_PROOFS=^pm_(${poly1305})")
polymac_add_prove_test(proof_others proofs.t
                       ENVIRONMENT "POLYMAC_PROOFS=^pm_(?!${poly1305}|.*_portable_)")
polymac_add_prove_test(proof_faults faults.t)

set(tools CC=${CMAKE_C_COMPILER} POLYMAC_NM=${CMAKE_NM} POLYMAC_OBJCOPY=${CMAKE_OBJCOPY})
polymac_add_prove_test(proof_instructions instructions.t ENVIRONMENT ${tools})
polymac_add_prove_test(proof_instructions_avx512 instructions.t ENVIRONMENT ${tools} POLYMAC_BOCHS=1)
