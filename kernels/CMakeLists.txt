add_subdirectory(gen)

file(GLOB sources CONFIGURE_DEPENDS cipher/*.c cpu/*.c hash/*.c mac/*.c select/*.c util/*.c)

# The code that the provider and both forms of libpolymac share.
add_library(polymac_core STATIC ${sources} ${POLYMAC_GENERATED_SOURCES})
add_dependencies(polymac_core polymac_generated)
set_source_files_properties(${POLYMAC_GENERATED_SOURCES} PROPERTIES GENERATED ON)
target_include_directories(polymac_core PUBLIC include
                           PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
set(architecture $<$<BOOL:${POLYMAC_X86_64}>:PM_X86_64> $<$<BOOL:${POLYMAC_ARM64}>:PM_ARM64>)
target_compile_definitions(polymac_core PRIVATE ${architecture})

# gcc then names each cast to a type that may not alias the object, even through void *.
target_compile_options(polymac_core PRIVATE $<$<COMPILE_LANG_AND_ID:C,GNU>:-Wstrict-aliasing=1>)

# The same with its private headers, for tests.
add_library(polymac_internal INTERFACE)
target_link_libraries(polymac_internal INTERFACE polymac_core)
target_include_directories(polymac_internal INTERFACE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(polymac_internal INTERFACE ${architecture})

# The life cycles again, for the module to optimise together with its own code at link time. That
# takes a seventh off a short message. The libraries stay plain objects, which any linker accepts.
file(GLOB life_cycles CONFIGURE_DEPENDS cipher/aead*.c cipher/aes.c cipher/chacha20.c cipher/gcm.c hash/clhash128.c hash/ghash.c hash/gmac.c
     hash/horner.c hash/poly1305.c hash/powers.c
     hash/stream.c hash/two_level.c mac/*.c)
add_library(polymac_inlined OBJECT EXCLUDE_FROM_ALL ${life_cycles})
target_link_libraries(polymac_inlined PRIVATE polymac_internal)
add_dependencies(polymac_inlined polymac_generated)

include(packaging/libraries.cmake)
