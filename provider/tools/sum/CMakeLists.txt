# fts is in libc, except in musl's, for which it is a library of its own.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64)
check_symbol_exists(fts_open "sys/types.h;sys/stat.h;fts.h" POLYMAC_FTS_IN_LIBC)
if(NOT POLYMAC_FTS_IN_LIBC)
    set(CMAKE_REQUIRED_LIBRARIES fts)
    check_symbol_exists(fts_open "sys/types.h;sys/stat.h;fts.h" POLYMAC_FTS_IN_LIBFTS)
    if(NOT POLYMAC_FTS_IN_LIBFTS)
        unset(POLYMAC_FTS_IN_LIBFTS CACHE) # so that the next run looks again
        message(NOTICE "polymac-sum is left out: it needs fts(3), from libc or libfts (musl-fts)")
        return()
    endif()
endif()

# It needs no OpenSSL, so it is built without the provider too.
add_executable(polymac-sum exclude.c file.c key.c key_form.c list.c list_read.c main.c make.c name.c
                           names_from.c only.c report.c unlisted.c verify.c walk.c
                           ../../keyfile.c)
target_include_directories(polymac-sum PRIVATE ../..)
target_compile_definitions(polymac-sum PRIVATE POLYMAC_SUM_VERSION="${PROJECT_VERSION}"
                                               _FILE_OFFSET_BITS=64)
target_link_libraries(polymac-sum PRIVATE polymac::static ${CMAKE_REQUIRED_LIBRARIES})
set_target_properties(polymac-sum PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
