find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 3.1...<4 REQUIRED CONFIG)

Python_add_library(TosaicPython MODULE WITH_SOABI
  native/Builder.cpp
  native/Compiler.cpp
  native/Executable.cpp
  native/GIL.cpp
  native/Module.cpp
  native/Native.cpp
  native/OwnedProgram.cpp)
tosaic_configure_target(TosaicPython)
target_link_libraries(TosaicPython PRIVATE TosaicPipeline pybind11::headers)
target_link_options(TosaicPython PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/Exports.map)
set_property(GLOBAL APPEND PROPERTY TOSAIC_TEST_DEPENDS TosaicPython)

# With links to its sources beside the extension, build/python is importable.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tosaic)
set_target_properties(TosaicPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS tosaic/*)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(RELATIVE_PATH target ${package} ${source})
  file(CREATE_LINK ${target} ${package}/${name} SYMBOLIC)
endforeach()

if(TOSAIC_WHEEL)
  # The extension holds the tools too, so that the wheel has one copy of LLVM.
  get_property(tools GLOBAL PROPERTY TOSAIC_TOOLS)
  foreach(tool IN LISTS tools)
    string(MAKE_C_IDENTIFIER ${tool}_main main)
    target_compile_definitions(${tool} PRIVATE main=${main})
    string(APPEND table "TOSAIC_TOOL(\"${tool}\", ${main})\n")
  endforeach()
  file(CONFIGURE OUTPUT Tools.inc CONTENT "${table}")
  target_include_directories(TosaicPython PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(TosaicPython PRIVATE TOSAIC_TOOLS_IN_PYTHON)
  target_link_libraries(TosaicPython PRIVATE ${tools})

  # Libraries that not every system has travel with it. Unlike a RUNPATH, an
  # RPATH also serves their own dependencies.
  target_link_options(TosaicPython PRIVATE
    LINKER:--as-needed,--gc-sections,--disable-new-dtags)
  set_target_properties(TosaicPython PROPERTIES
    INSTALL_RPATH $ORIGIN/lib
    INSTALL_RPATH_USE_LINK_PATH OFF)
  install(TARGETS TosaicPython RUNTIME_DEPENDENCY_SET bundled LIBRARY DESTINATION tosaic)
  install(RUNTIME_DEPENDENCY_SET bundled DESTINATION tosaic/lib
    PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so)")

  # So do the licences of all that is bundled or linked in, from where Debian has
  # them. The harness for the other architecture holds the C library.
  set(licenses ${SKBUILD_METADATA_DIR}/licenses)
  foreach(package
      libc6-dev libflatbuffers-dev libmlir-22-dev libonnx-dev libprotobuf-dev
      libpthreadpool-dev libzstd-dev llvm-22-dev)
    install(FILES /usr/share/doc/${package}/copyright
      DESTINATION ${licenses}/${package} OPTIONAL)
  endforeach()
  # Those files refer to these for the full texts.
  foreach(license Apache-2.0 GPL-2 GPL-3 LGPL-2.1)
    install(FILES /usr/share/common-licenses/${license}
      DESTINATION ${licenses}/common-licenses OPTIONAL)
  endforeach()
  file(GLOB pybind11_license
    ${pybind11_ROOT}/../../../../pybind11-*.dist-info/licenses/LICENSE
    ${pybind11_ROOT}/../../../../pybind11-*.dist-info/LICENSE)
  install(FILES ${pybind11_license} DESTINATION ${licenses}/pybind11)
endif()
