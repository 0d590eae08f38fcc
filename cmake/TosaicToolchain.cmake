# Defaults that must be set before project(). Each gives way to the user's choice.

# Under pip, CXX is always set, to the compiler that Python was built with.
if(NOT CMAKE_CXX_COMPILER AND (SKBUILD OR NOT DEFINED ENV{CXX}))
  find_program(TOSAIC_CLANG clang-22)
  find_program(TOSAIC_CLANGXX clang++-22)
  if(TOSAIC_CLANG AND TOSAIC_CLANGXX)
    set(CMAKE_C_COMPILER ${TOSAIC_CLANG} CACHE FILEPATH "C compiler")
    set(CMAKE_CXX_COMPILER ${TOSAIC_CLANGXX} CACHE FILEPATH "C++ compiler")
    set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
    set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
    set(CMAKE_MODULE_LINKER_FLAGS_INIT -fuse-ld=lld)
  endif()
endif()

find_program(TOSAIC_CCACHE ccache)
if(TOSAIC_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache refuses precompiled headers unless it is told to trust them.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${TOSAIC_CCACHE})
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of release builds")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
