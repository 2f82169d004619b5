# The prover's arithmetic, as a module that Perl loads.
execute_process(COMMAND ${PERL_EXECUTABLE} -MMath::GMP -MConfig
                        -e [[print "$Config{archlibexp}/CORE $Config{ccflags}"]]
                OUTPUT_VARIABLE words ERROR_QUIET)
separate_arguments(words UNIX_COMMAND "${words}")
list(POP_FRONT words headers)
list(FILTER words INCLUDE REGEX "^-D|^-fwrapv|^-fno-strict-aliasing")
if(NOT headers OR APPLE)
    return()
endif()

# A failure is not cached, since the packages may be installed later.
set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_REQUIRED_DEFINITIONS ${words})
set(CMAKE_REQUIRED_INCLUDES ${headers})
set(CMAKE_REQUIRED_LIBRARIES gmp)
check_c_source_compiles("
    #include <gmp.h>
    #include <EXTERN.h>
    #include <perl.h>
    _Static_assert(GMP_NUMB_BITS == 64 && IVSIZE == 8 && sizeof(void *) == 8, \"\");
    int main(void) { return !gmp_version; }" POLYMAC_CAN_BUILD_PROVER)
if(NOT POLYMAC_CAN_BUILD_PROVER)
    unset(POLYMAC_CAN_BUILD_PROVER CACHE)
    return()
endif()

add_library(proof_core MODULE aes.c binding.c bound.c formula.c graph.c ring.c sample.c
            ${PROJECT_SOURCE_DIR}/test/support/random.c)
set_target_properties(proof_core PROPERTIES PREFIX "")
target_compile_options(proof_core PRIVATE ${words})
target_include_directories(proof_core PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_include_directories(proof_core SYSTEM PRIVATE ${headers})
target_link_libraries(proof_core PRIVATE gmp)
