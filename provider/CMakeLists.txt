file(GLOB sources CONFIGURE_DEPENDS *.c)

# Only OpenSSL's headers are used. A module linked to one libcrypto would pull it into programs
# that use another, where the module's errors would go to the wrong queue.
add_library(polymac MODULE ${sources})
set_target_properties(polymac PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(polymac SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_compile_definitions(polymac PRIVATE PMP_VERSION="${PROJECT_VERSION}")
# Errors name their source file, but not the folder that it was built in.
target_compile_options(polymac PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
find_package(Threads REQUIRED)
target_compile_options(polymac PRIVATE $<$<C_COMPILER_ID:GNU>:-Wstrict-aliasing=1>)
target_link_libraries(polymac PRIVATE polymac_core Threads::Threads)

include(CheckIPOSupported)
check_ipo_supported(RESULT has_ipo LANGUAGES C)
if(has_ipo AND NOT POLYMAC_SANITIZE)
    target_sources(polymac PRIVATE $<TARGET_OBJECTS:polymac_inlined>)
    set_target_properties(polymac polymac_inlined PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    target_link_options(polymac PRIVATE ${POLYMAC_CODE_FLAGS})
endif()

if(NOT APPLE AND NOT WIN32)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    set_property(TARGET polymac APPEND PROPERTY LINK_DEPENDS ${exports})
    target_link_options(polymac PRIVATE LINKER:--version-script=${exports} LINKER:-z,noexecstack
                                        LINKER:-z,relro LINKER:-z,now)
    # An undefined symbol makes a load fail silently, but Clang's sanitizers need some.
    if(NOT POLYMAC_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
        target_link_options(polymac PRIVATE LINKER:-z,defs)
    endif()
endif()

add_subdirectory(tools)
