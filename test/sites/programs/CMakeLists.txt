if(NOT TARGET polymac)
    return()
endif()

polymac_add_prove_test(programs_udp udp.t)
polymac_add_prove_test(programs_library library.t)
polymac_add_prove_test(programs_ctypes ctypes.t)
polymac_add_prove_test(programs_scripts scripts.t
                       ENVIRONMENT POLYMAC_WITNESS=$<TARGET_FILE:witness>)
