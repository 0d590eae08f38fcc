cmake_minimum_required(VERSION 3.25)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(TosaicToolchain)

project(Tosaic VERSION 0.1.0 LANGUAGES C CXX)

include(TosaicDependencies)
include(AddTosaic)

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(test)
