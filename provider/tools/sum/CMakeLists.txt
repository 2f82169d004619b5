# It needs no OpenSSL, so it is built without the provider too.
add_executable(polymac-sum file.c key.c list.c main.c name.c report.c verify.c walk.c ../../keyfile.c)
target_include_directories(polymac-sum PRIVATE ../..)
target_compile_definitions(polymac-sum PRIVATE POLYMAC_SUM_VERSION="${PROJECT_VERSION}"
                                               _FILE_OFFSET_BITS=64)
target_link_libraries(polymac-sum PRIVATE polymac::static)
set_target_properties(polymac-sum PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
