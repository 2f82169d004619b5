cmake_minimum_required(VERSION 3.18)
project(polymac VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Fast AES-GCM, ChaCha20-Poly1305 and universal-hash MACs, for OpenSSL 3 and C")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" POLYMAC_TOP_LEVEL)
option(POLYMAC_PROVIDER "Build the OpenSSL provider and its tools" ${POLYMAC_TOP_LEVEL})
option(POLYMAC_TESTS "Build the tests" ${POLYMAC_TOP_LEVEL})
option(POLYMAC_ASSEMBLY "Build the x86-64 or AArch64 backends where the target allows" ON)
option(POLYMAC_WERROR "Treat warnings as errors" OFF)
option(POLYMAC_UNSAFE_DEBUG
       "Obey the build type and CFLAGS, which turns off constant time, wiping and speed" OFF)
set(POLYMAC_SANITIZE "" CACHE STRING
    "Value for -fsanitize=, such as address,undefined. Turns off constant time, wiping and speed")

if(POLYMAC_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${POLYMAC_TOP_LEVEL})

add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wconversion>")
if(POLYMAC_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror>)
    # gcc warns again where it optimises at link time.
    add_link_options($<$<C_COMPILER_ID:GNU>:-Werror>)
endif()
include(kernels/packaging/safeguards.cmake)
if(POLYMAC_SANITIZE)
    add_compile_options(-fsanitize=${POLYMAC_SANITIZE} -fno-sanitize-recover=all -g)
    add_link_options(-fsanitize=${POLYMAC_SANITIZE})
endif()

# The assembly follows the System V calling convention and uses ELF directives.
include(CheckCSourceCompiles)
check_c_source_compiles("
    #if !defined(__x86_64__) || !defined(__ELF__) || defined(__ILP32__)
    #error
    #endif
    int main(void) { return 0; }" POLYMAC_TARGET_IS_X86_64)
if(POLYMAC_TARGET_IS_X86_64)
    add_compile_options(-fcf-protection=full)
    if(POLYMAC_ASSEMBLY)
        set(POLYMAC_X86_64 ON)
    endif()
endif()
check_c_source_compiles("
    #if !defined(__AARCH64EL__) || !defined(__linux__) || defined(__ILP32__)
    #error
    #endif
    int main(void) { return 0; }" POLYMAC_TARGET_IS_ARM64)
if(POLYMAC_TARGET_IS_ARM64)
    add_compile_options(-mbranch-protection=standard)
    set(POLYMAC_ARM64 ${POLYMAC_ASSEMBLY})
endif()
if(POLYMAC_X86_64 OR POLYMAC_ARM64)
    enable_language(ASM)
endif()

find_package(Perl 5.26 REQUIRED)
include(GNUInstallDirs)

add_subdirectory(kernels)
if(POLYMAC_PROVIDER)
    include(kernels/packaging/find_openssl.cmake)
    add_subdirectory(provider)
    if(POLYMAC_HAS_LIBCRYPTO)
        add_subdirectory(evp_examples)
    endif()
endif()
if(UNIX AND (POLYMAC_TOP_LEVEL OR POLYMAC_PROVIDER))
    add_subdirectory(provider/tools/sum)
endif()
add_subdirectory(kernels/packaging)
if(POLYMAC_TESTS)
    enable_testing()
    add_subdirectory(test)
endif()
