if(NOT TARGET polymac)
    return()
endif()

polymac_add_prove_test(programs_udp udp.t)
polymac_add_prove_test(programs_library library.t)

# The servers' witness shows that our cipher ran, and this copy of the module that our MAC did.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_library(traced_module MODULE trace.c $<TARGET_OBJECTS:polymac>)
    add_dependencies(traced_module polymac)
    get_property(is_ipo TARGET polymac PROPERTY INTERPROCEDURAL_OPTIMIZATION)
    set_target_properties(traced_module PROPERTIES PREFIX "" OUTPUT_NAME polymac
                                                   INTERPROCEDURAL_OPTIMIZATION "${is_ipo}")
    target_link_libraries(traced_module PRIVATE polymac_core)
    target_link_options(traced_module PRIVATE LINKER:--wrap=polymac_mac_update)
    polymac_add_prove_test(programs_scripts scripts.t
                           ENVIRONMENT POLYMAC_WITNESS=$<TARGET_FILE:witness>
                                       POLYMAC_TRACED_DIR=$<TARGET_FILE_DIR:traced_module>)
endif()
