# The `openssl` on the PATH may belong to another installation, so ask the library itself.
if(NOT POLYMAC_HOST_MODULESDIR AND NOT CMAKE_CROSSCOMPILING)
    try_run(POLYMAC_MODULESDIR_STATUS POLYMAC_MODULESDIR_COMPILED
            ${CMAKE_CURRENT_BINARY_DIR}/host_modulesdir
            ${CMAKE_CURRENT_SOURCE_DIR}/host_modulesdir.c
            LINK_LIBRARIES OpenSSL::Crypto RUN_OUTPUT_VARIABLE folder)
    if(POLYMAC_MODULESDIR_COMPILED AND POLYMAC_MODULESDIR_STATUS EQUAL 0)
        set(POLYMAC_HOST_MODULESDIR ${folder} CACHE INTERNAL "Where OpenSSL looks for modules")
    endif()
endif()
if(NOT POLYMAC_HOST_MODULESDIR)
    get_filename_component(folder ${OPENSSL_CRYPTO_LIBRARY} DIRECTORY)
    set(POLYMAC_HOST_MODULESDIR ${folder}/ossl-modules CACHE INTERNAL "")
endif()
set(POLYMAC_MODULESDIR "" CACHE STRING
    "Where to install polymac.so (default: OpenSSL's modules folder, or one under a custom prefix)")

# polymac-config is joined into one file, so that it runs wherever it is copied.
if(IS_ABSOLUTE "${POLYMAC_MODULESDIR}")
    set(modules_from_tools ${POLYMAC_MODULESDIR})
else()
    set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/ossl-modules)
    if(POLYMAC_MODULESDIR)
        set(folder ${CMAKE_INSTALL_PREFIX}/${POLYMAC_MODULESDIR})
    endif()
    file(RELATIVE_PATH modules_from_tools ${CMAKE_INSTALL_FULL_BINDIR} ${folder})
endif()
set(script "#!${PERL_EXECUTABLE}\n")
foreach(part Polymac/Config/Reader.pm Polymac/Config/Query.pm Polymac/Config/Site.pm
             Polymac/Config/Draft.pm Polymac/Config/Merge.pm polymac-config.pl)
    file(READ config/${part} text)
    string(APPEND script "\n${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/${part})
endforeach()
string(REPLACE "\n1;\n" "" script "${script}")
string(CONFIGURE "${script}" script @ONLY)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/polymac-config "${script}")
file(REMOVE ${PROJECT_BINARY_DIR}/polymac-config)
file(COPY ${CMAKE_CURRENT_BINARY_DIR}/polymac-config DESTINATION ${PROJECT_BINARY_DIR}
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                      WORLD_EXECUTE)

if(NOT POLYMAC_HAS_LIBCRYPTO)
    return()
endif()

add_subdirectory(timing)

add_library(polymac_check_parts STATIC check/advice.c check/cause.c check/module.c check/site.c
                                       check/trial.c)
target_include_directories(polymac_check_parts PUBLIC check)
target_link_libraries(polymac_check_parts PUBLIC polymac_timing)

add_executable(polymac-check check/main.c)
target_link_libraries(polymac-check PRIVATE polymac_check_parts)
target_compile_definitions(polymac-check PRIVATE POLYMAC_CHECK_VERSION="${PROJECT_VERSION}")
set_target_properties(polymac-check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(TARGET OpenSSL::SSL)
    add_subdirectory(bench)
endif()
