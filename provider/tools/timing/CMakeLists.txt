# What polymac-check and polymac-bench share: the EVP drivers, the checks of answers, and the timer.
find_package(Threads REQUIRED)

# Our MACs are checked against some of the frozen answers, which are compiled in.
set(vectors ${PROJECT_SOURCE_DIR}/test/answers/reference/known_answers.txt
            ${CMAKE_CURRENT_SOURCE_DIR}/answers.txt)
add_custom_command(OUTPUT answers.c
    COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/embed_answers.pl answers.c ${vectors}
    DEPENDS embed_answers.pl ${vectors} VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(polymac_timing STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/answers.c)
target_include_directories(polymac_timing PUBLIC .)
target_link_libraries(polymac_timing PUBLIC polymac::static OpenSSL::Crypto Threads::Threads
                                            ${CMAKE_DL_LIBS})
