if(NOT TARGET polymac)
    return()
elseif(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    polymac_add_skipped_test(provider "cmocka is not installed")
    return()
endif()

# The subjects, short forms of calls and the model of a context's life, for any suite.
add_library(test_mac_calls STATIC EXCLUDE_FROM_ALL calls.c model.c subject.c)
target_include_directories(test_mac_calls SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_mac_calls PUBLIC test_driver_evp ${CMOCKA_LIBRARY})

foreach(suite parameters sequences drop_in loading keyfile contexts)
    polymac_add_cmocka_test(provider_${suite} SOURCES ${suite}.c LIBRARIES test_mac_calls)
endforeach()
