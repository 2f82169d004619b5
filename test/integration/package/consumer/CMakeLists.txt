# An outside project in one language, which gets libpolymac by FetchContent if POLYMAC_SOURCE is
# set, and by find_package if not.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES ${LANGUAGE})

if(POLYMAC_SOURCE)
    include(FetchContent)
    FetchContent_Declare(polymac URL ${POLYMAC_SOURCE})
    FetchContent_MakeAvailable(polymac)
else()
    find_package(polymac 0.1 REQUIRED)
endif()

set(source_C consumer.c)
set(source_CXX consumer.cpp)
foreach(library polymac static)
    add_executable(with_${library} ${source_${LANGUAGE}})
    target_compile_options(with_${library} PRIVATE -Wall -Wextra -Wpedantic -Werror)
    target_link_libraries(with_${library} PRIVATE polymac::${library})
endforeach()
