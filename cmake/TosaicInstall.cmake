# Installs the tools, the libraries and the package that find_package(Tosaic) reads.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Tosaic)

get_property(libraries GLOBAL PROPERTY TOSAIC_LIBRARIES)
get_property(tools GLOBAL PROPERTY TOSAIC_TOOLS)
foreach(library IN LISTS libraries ITEMS TosaicMLIR)
  string(REGEX REPLACE "^Tosaic" "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
endforeach()
target_compile_features(TosaicMLIR INTERFACE cxx_std_23)

install(TARGETS TosaicMLIR ${libraries} ${tools} EXPORT TosaicTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/
  TYPE INCLUDE
  FILES_MATCHING REGEX "\\.(h|def|inc|td)$")

install(EXPORT TosaicTargets NAMESPACE Tosaic:: DESTINATION ${package_dir})
write_basic_package_version_file(TosaicConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES
  cmake/TosaicCompileModel.cmake
  cmake/TosaicConfig.cmake
  cmake/TosaicDependencies.cmake
  ${PROJECT_BINARY_DIR}/TosaicConfigVersion.cmake
  DESTINATION ${package_dir})
