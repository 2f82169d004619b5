# libpolymac, static and shared. Both are made of the objects of polymac_core, so those mark the API
# as visible; the provider's own export list hides it again.
target_compile_definitions(polymac_core PRIVATE POLYMAC_BUILDING_SHARED)
# A program's link-time optimisation would merge our frames into its own, which nothing wipes.
polymac_supported_flags(flags -fno-lto -fno-semantic-interposition)
target_compile_options(polymac_core PRIVATE "$<$<COMPILE_LANGUAGE:C>:${flags}>")

function(polymac_add_library target type export_name)
    add_library(${target} ${type} $<TARGET_OBJECTS:polymac_core>)
    add_library(polymac::${export_name} ALIAS ${target})
    add_dependencies(${target} polymac_core)
    target_include_directories(${target} INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels/include>)
    set_target_properties(${target} PROPERTIES
                          OUTPUT_NAME polymac EXPORT_NAME ${export_name} LINKER_LANGUAGE C
                          ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

polymac_add_library(polymac_static STATIC static)

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
    polymac_add_library(polymac_shared SHARED polymac)
    # SOVERSION rises only if a program built against an older polymac.h would break.
    set_target_properties(polymac_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
    if(NOT APPLE AND NOT WIN32)
        set(exports ${CMAKE_CURRENT_LIST_DIR}/libpolymac.map)
        set_property(TARGET polymac_shared APPEND PROPERTY LINK_DEPENDS ${exports})
        target_link_options(polymac_shared PRIVATE LINKER:--version-script=${exports}
                            LINKER:-Bsymbolic-functions LINKER:-z,noexecstack LINKER:-z,relro
                            LINKER:-z,now)
    endif()
endif()
