foreach(name bounds accesses guide)
    polymac_add_prove_test(generator_${name} ${name}.t)
endforeach()
if(POLYMAC_X86_64 AND NOT CMAKE_CROSSCOMPILING)
    polymac_add_prove_test(generator_frame frame.t
                           ENVIRONMENT POLYMAC_TEST_ARCHIVE=$<TARGET_FILE:polymac_core>)
endif()
