# What `cmake --install` installs, and what CPack makes of it. Nothing here touches openssl.cnf.
option(POLYMAC_INSTALL "Add the install and package rules" ${POLYMAC_TOP_LEVEL})
if(NOT POLYMAC_INSTALL)
    return()
endif()

# ---- libpolymac ----

foreach(library polymac_static polymac_shared)
    if(TARGET ${library})
        install(TARGETS ${library} EXPORT polymac INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    endif()
endforeach()
install(FILES ../include/polymac.h TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/polymac)
write_basic_package_version_file(polymac-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT polymac NAMESPACE polymac:: FILE polymac-targets.cmake DESTINATION ${package_folder})
install(FILES polymac-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/polymac-config-version.cmake
        DESTINATION ${package_folder})

# Its paths are relative to itself, so it is right under any prefix.
file(RELATIVE_PATH includedir_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(polymac.pc.in polymac.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/polymac.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# ---- The provider, the tools and the manual ----

if(TARGET polymac)
    configure_file(install_module.cmake.in install_module.cmake @ONLY)
    install(CODE "set(module [[$<TARGET_FILE:polymac>]])")
    install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_module.cmake)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/polymac-config TYPE BIN)
endif()
foreach(tool polymac-bench polymac-check polymac-sum)
    if(TARGET ${tool})
        install(TARGETS ${tool})
    endif()
endforeach()
include(manual.cmake)

if(POLYMAC_TOP_LEVEL)
    include(cpack.cmake)
endif()
