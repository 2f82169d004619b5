if(NOT TARGET polymac)
    return()
endif()

add_library(witness MODULE witness.c)
set_target_properties(witness PROPERTIES PREFIX "")
target_include_directories(witness SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_link_libraries(witness PRIVATE ${CMAKE_DL_LIBS})

foreach(name nginx openssl)
    polymac_add_prove_test(servers_${name} ${name}.t
                           ENVIRONMENT POLYMAC_WITNESS=$<TARGET_FILE:witness>)
endforeach()
