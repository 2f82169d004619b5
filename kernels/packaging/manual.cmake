# The manual pages refer to docs/, which refers to the examples and the header. They keep their
# places, so that the links hold.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/evp_examples TYPE DOC
        USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/kernels/include/polymac.h
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/kernels/include)

# Turns docs/man/NAME.SECTION.pod into manual pages.
find_program(POD2MAN_EXECUTABLE pod2man)
if(NOT POD2MAN_EXECUTABLE)
    message(STATUS "pod2man not found: the manual pages are skipped")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/man/*.pod)
if(NOT TARGET polymac)
    list(FILTER sources INCLUDE REGEX "/polymac-sum[^/]*$")
endif()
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
