if(NOT TARGET polymac-sum)
    return()
endif()

foreach(script lists files terminal)
    polymac_add_prove_test(sum_${script} ${script}.t)
endforeach()
