if(NOT TARGET polymac-check)
    return()
endif()

polymac_add_prove_test(tools_config config.t)
polymac_add_prove_test(tools_config_refusals config_refusals.t)
polymac_add_prove_test(tools_check check.t)
polymac_add_cmocka_test(tools_check_parts SOURCES check_parts.c LIBRARIES polymac_check_parts)

add_library(not_a_provider MODULE not_a_provider.c)
set_target_properties(not_a_provider PROPERTIES PREFIX "")
