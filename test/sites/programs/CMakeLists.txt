if(NOT TARGET polymac)
    return()
endif()

foreach(name boringssl cms ctypes library udp)
    polymac_add_prove_test(programs_${name} ${name}.t)
endforeach()
foreach(name node python ruby)
    polymac_add_prove_test(programs_${name} scripts.t
                           ENVIRONMENT POLYMAC_LANGUAGE=${name} POLYMAC_WITNESS=$<TARGET_FILE:witness>)
endforeach()
