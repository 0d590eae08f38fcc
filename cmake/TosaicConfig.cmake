# find_package(Tosaic [COMPONENTS Tools])
#
# Provides tosaic_compile_model(), the tools as Tosaic::tosa-run and so on, and
# the libraries as Tosaic::Pipeline and so on. With only the component Tools it
# looks for neither LLVM nor the other packages that the libraries link, so that
# it works in a C project and when cross-compiling.

if(NOT Tosaic_FIND_COMPONENTS STREQUAL "Tools")
  include(${CMAKE_CURRENT_LIST_DIR}/TosaicDependencies.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/TosaicTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TosaicCompileModel.cmake)
