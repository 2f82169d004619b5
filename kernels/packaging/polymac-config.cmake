include("${CMAKE_CURRENT_LIST_DIR}/polymac-targets.cmake")
