# Constant time, wiping and speed depend on how the compiler is run. These flags follow the
# builder's own on the command line, so they win over CFLAGS, the build type and a parent project.
include(CheckCCompilerFlag)

# Sets `result` to those of the flags that the compiler takes for this target without a warning.
function(polymac_supported_flags result)
    set(CMAKE_REQUIRED_FLAGS -Werror)
    set(CMAKE_REQUIRED_QUIET ON)
    set(supported "")
    foreach(flag IN LISTS ARGN)
        string(MAKE_C_IDENTIFIER "POLYMAC_HAS${flag}" has_flag)
        check_c_compiler_flag(${flag} ${has_flag})
        if(${has_flag})
            list(APPEND supported ${flag})
        endif()
    endforeach()
    set(${result} ${supported} PARENT_SCOPE)
endfunction()

# -fno-plt: binding a symbol at its first call saves the vector registers, and any key in them, on
# the stack. The static library cannot choose how its program is linked.
# The other touches each page of a large frame, so that none steps over a guard page.
polymac_supported_flags(flags -fno-plt -fstack-clash-protection)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    # There gcc assumes a guard of 64 KiB, which a program's own stacks need not have.
    polymac_supported_flags(flags ${flags} --param=stack-clash-protection-guard-size=12)
endif()

if(POLYMAC_UNSAFE_DEBUG OR POLYMAC_SANITIZE)
    message(STATUS "polymac: an unsafe debug build, without constant time, wiping or speed")
else()
    # Unoptimised code spills secrets where nothing wipes them. Assertions and sanitizers branch
    # on secrets.
    polymac_supported_flags(more -finline -fbuiltin -fno-sanitize=all)
    list(APPEND flags -O3 -DNDEBUG ${more})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${flags}>")
# The module's code is generated when it is linked.
set(POLYMAC_CODE_FLAGS ${flags})
list(REMOVE_ITEM POLYMAC_CODE_FLAGS -fno-sanitize=all)
