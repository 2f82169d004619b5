polymac_add_cmocka_test(cpu SOURCES cpu.c LIBRARIES polymac_internal)
polymac_add_cmocka_test(table SOURCES table.c LIBRARIES polymac_core)

add_library(test_mac_subject INTERFACE)
target_sources(test_mac_subject INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/subject.c)
target_link_libraries(test_mac_subject INTERFACE test_driver_library)
polymac_add_cmocka_test(library SOURCES library.c LIBRARIES test_mac_subject)
polymac_add_cmocka_test(kernels SOURCES kernels.c LIBRARIES test_mac_subject EACH_BACKEND)
foreach(front IN LISTS POLYMAC_TEST_FRONTS)
    polymac_add_cmocka_test(life_cycle_${front} SOURCES life_cycle.c
                            LIBRARIES test_mac_subject test_driver_${front})
endforeach()
