# As other programs are built. One object with -fno-plt would hide lazy calls in all the others.
polymac_supported_flags(flags -fplt)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${flags}>")

# `support` comes first, because it defines the functions that register tests.
add_subdirectory(support)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */CMakeLists.txt */*/CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM suites support)
foreach(suite IN LISTS suites)
    add_subdirectory(${suite})
endforeach()
