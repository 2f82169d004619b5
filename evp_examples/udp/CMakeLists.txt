foreach(program udp_send udp_receive)
    add_executable(${program} ${program}.c channel.c)
    target_link_libraries(${program} PRIVATE polymac::static)
endforeach()
