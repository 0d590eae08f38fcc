cmake_minimum_required(VERSION 4.4)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(TosaicToolchain)

project(Tosaic VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR
    "Tosaic needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(TOSAIC_WHEEL "Build only the Python package, with LLVM and the tools inside it" OFF)
option(TOSAIC_PYTHON "Build the Python package, which needs pybind11" ${TOSAIC_WHEEL})
option(TOSAIC_FUZZ "Build the fuzzers, and everything with ASan and UBSan. Needs Clang" OFF)

if(TOSAIC_FUZZ)
  add_compile_options(-O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS
    -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(TosaicDependencies)
include(AddTosaic)

configure_file(include/tosaic/Version.h.in include/tosaic/Version.h)
add_subdirectory(lib)
add_subdirectory(tools)
if(TOSAIC_PYTHON)
  add_subdirectory(python)
endif()
if(NOT TOSAIC_WHEEL)
  include(TosaicInstall)
  # What follows is for developers, and is not installed.
  add_subdirectory(utils/tosaic-type-rows)
  add_subdirectory(test)
endif()
if(TOSAIC_FUZZ)
  add_subdirectory(utils/fuzz)
endif()
