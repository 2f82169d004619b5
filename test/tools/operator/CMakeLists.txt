if(NOT TARGET polymac-check)
    return()
endif()

polymac_add_prove_test(tools_config config.t)
polymac_add_prove_test(tools_config_stock config_stock.t)
polymac_add_prove_test(tools_config_old config_old.t)
polymac_add_prove_test(tools_config_refusals config_refusals.t)
polymac_add_prove_test(tools_check check.t)
polymac_add_cmocka_test(tools_check_parts SOURCES check_parts.c LIBRARIES polymac_check_parts)

add_library(not_a_provider MODULE not_a_provider.c)
set_target_properties(not_a_provider PROPERTIES PREFIX "")

polymac_add_cmocka_test(provider_replace
    SOURCES replace.c ${PROJECT_SOURCE_DIR}/provider/replace.c ${PROJECT_SOURCE_DIR}/provider/params.c
            ${PROJECT_SOURCE_DIR}/provider/error.c
    LIBRARIES test_module_support)
if(TARGET test_provider_replace)
    target_include_directories(test_provider_replace PRIVATE ${PROJECT_SOURCE_DIR}
                                                             ${PROJECT_SOURCE_DIR}/kernels)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    find_package(Threads REQUIRED)
    polymac_add_cmocka_test(provider_log SOURCES log.c LIBRARIES test_module_support Threads::Threads)
else()
    polymac_add_skipped_test(provider_log "it needs Linux")
endif()
