# Turns docs/man/NAME.SECTION.pod into manual pages.
find_program(POD2MAN_EXECUTABLE pod2man)
if(NOT POD2MAN_EXECUTABLE)
    message(STATUS "pod2man not found: the manual pages are skipped")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/man/*.pod)
set(pages "")
foreach(source IN LISTS sources)
    get_filename_component(page ${source} NAME_WLE)
    get_filename_component(name ${page} NAME_WLE)
    string(REGEX MATCH "[0-9]$" section ${page})
    add_custom_command(OUTPUT ${page} DEPENDS ${source} VERBATIM
                       COMMAND ${POD2MAN_EXECUTABLE} --name=${name} --section=${section}
                               --center=polymac --release=${PROJECT_VERSION} ${source} ${page})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}
            DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
    list(APPEND pages ${page})
endforeach()
add_custom_target(polymac_manual ALL DEPENDS ${pages})
