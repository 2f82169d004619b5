file(GLOB_RECURSE modules CONFIGURE_DEPENDS *.pm)
set(outputs "")
if(POLYMAC_X86_64)
    set(target x86_64)
elseif(POLYMAC_ARM64)
    set(target arm64)
else()
    set(target "")
endif()

# Runs one unit, which writes the named files. C includes them as "gen/FILE".
function(polymac_generate unit)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_BINARY_DIR}/ OUTPUT_VARIABLE files)
    add_custom_command(OUTPUT ${files}
                       COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate.pl ${unit}
                               ${CMAKE_CURRENT_BINARY_DIR}
                       DEPENDS generate.pl ${modules} ../hash/prime.h
                       COMMENT "Generating ${unit}" VERBATIM)
    set(outputs ${outputs} ${files} PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${PERL_EXECUTABLE} -I ${CMAKE_CURRENT_SOURCE_DIR} -MGen::Prime
                        -e "print join ';', Gen::Prime::names()"
                OUTPUT_VARIABLE primes RESULT_VARIABLE failure)
if(failure)
    message(FATAL_ERROR "The generator needs Perl's core modules (on Debian, the package perl).")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Gen/Prime.pm)
foreach(prime IN LISTS primes)
    if(target)
        polymac_generate(prime-${prime}-${target} prime${prime}.c prime${prime}_${target}.S)
    else()
        polymac_generate(prime-${prime}-portable prime${prime}.c)
    endif()
endforeach()

polymac_generate(lengths-portable lengths.h)

# Each of the other units writes one assembly file, and a header with its prototypes.
file(GLOB units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/Gen/Unit Gen/Unit/*.pm)
list(TRANSFORM units REPLACE "\\.pm$" "")
list(TRANSFORM units TOLOWER)
list(REMOVE_ITEM units lengths prime)
if(target)
    foreach(unit IN LISTS units)
        polymac_generate(${unit}-${target} ${unit}_${target}.S ${unit}_${target}.h)
    endforeach()
endif()

add_custom_target(polymac_generated DEPENDS ${outputs})
set(POLYMAC_GENERATED_SOURCES ${outputs} PARENT_SCOPE)
