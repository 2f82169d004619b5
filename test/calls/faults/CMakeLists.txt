if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()
find_package(Threads REQUIRED)
add_subdirectory(planted)
if(NOT TARGET polymac OR NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    return()
endif()

add_library(test_faults_support STATIC EXCLUDE_FROM_ALL session.c)
target_include_directories(test_faults_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_faults_support PUBLIC test_mac_calls test_cipher_evp_support Threads::Threads
                      ${CMOCKA_LIBRARY})
if(POLYMAC_SANITIZE)
    target_compile_definitions(test_faults_support PUBLIC SANITIZED)
endif()

set(suites allocation edges process threads)
# A sanitizer writes to the module's data, and has its own use for SIGSEGV.
if(POLYMAC_TARGET_IS_X86_64 AND NOT POLYMAC_SANITIZE)
    list(APPEND suites sharing)
endif()
foreach(suite IN LISTS suites)
    polymac_add_cmocka_test(faults_${suite} SOURCES ${suite}.c LIBRARIES test_faults_support)
endforeach()
polymac_add_prove_test(faults_planted planted.t)

# For large.t, which is too slow for ctest. The CI step runs it.
add_executable(faults_large large.c)
target_link_libraries(faults_large PRIVATE test_cipher_evp_support)
add_executable(faults_peak peak.c)
target_link_libraries(faults_peak PRIVATE test_support)
