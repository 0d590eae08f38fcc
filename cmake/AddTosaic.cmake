# The functions that declare Tosaic's libraries, tools and generated headers.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# lld is much quicker than GNU ld with LLVM's archives.
if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld AND NOT DEFINED CMAKE_LINKER_TYPE)
  set(CMAKE_LINKER_TYPE LLD)
  add_link_options(-B${LLVM_TOOLS_BINARY_DIR})
endif()

# Stands for LLVM and MLIR.
add_library(TosaicMLIR INTERFACE)
target_include_directories(TosaicMLIR SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# MLIR's static targets name the shared LLVM, so the archives are given as
# files. The linker takes only the members that are used.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(JOIN archives "," archives)
set(static_llvm "$<LINK_GROUP:RESCAN,${archives}>" z zstd)
if(TOSAIC_WHEEL)
  target_link_libraries(TosaicMLIR INTERFACE ${static_llvm})
elseif(EXISTS ${LLVM_LIBRARY_DIR}/libLLVMCore.a AND EXISTS ${LLVM_LIBRARY_DIR}/libMLIRIR.a)
  # A tool asks for the archives with the property TOSAIC_STATIC_LLVM.
  set(is_static "$<BOOL:$<TARGET_PROPERTY:TOSAIC_STATIC_LLVM>>")
  target_link_libraries(TosaicMLIR INTERFACE
    "$<BUILD_INTERFACE:$<${is_static}:${static_llvm}>>" "$<$<NOT:${is_static}>:MLIR;LLVM>")
else()
  target_link_libraries(TosaicMLIR INTERFACE MLIR LLVM)
endif()

# Stands for every generated header.
add_custom_target(tosaic-headers)

function(_tosaic_set_compile_options target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
    $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  target_link_libraries(${target} PUBLIC TosaicMLIR)
endfunction()

# MLIR's headers take longer to parse than our code takes to compile.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(TosaicPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
_tosaic_set_compile_options(TosaicPrecompiled)
target_precompile_headers(TosaicPrecompiled PRIVATE
  <llvm/Support/Error.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/ADT/TypeSwitch.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/Pass/Pass.h>
  <mlir/Transforms/DialectConversion.h>)

# Gives a target the warnings and the headers of Tosaic's own code.
function(tosaic_configure_target target)
  _tosaic_set_compile_options(${target})
  target_precompile_headers(${target} REUSE_FROM TosaicPrecompiled)
  add_dependencies(${target} tosaic-headers)
endfunction()

# add_tosaic_library(<name> <source>... [LINK_LIBS <library>...])
function(add_tosaic_library name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  tosaic_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS})
  set_property(GLOBAL APPEND PROPERTY TOSAIC_LIBRARIES ${name})
endfunction()

# add_tosaic_tool(<name> <source>... [LINK_LIBS <library>...])
function(add_tosaic_tool name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  if(TOSAIC_WHEEL)
    add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  else()
    add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
    # The precompiled header is built with -fPIC, and its users must match.
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${name} PRIVATE -fPIC)
  endif()
  tosaic_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LINK_LIBS})
  set_property(GLOBAL APPEND PROPERTY TOSAIC_TOOLS ${name})
  set_property(GLOBAL APPEND PROPERTY TOSAIC_TEST_DEPENDS ${name})
endfunction()

# tosaic_tablegen(<source.td> <output> <mlir-tblgen option>...)
# The source is relative to include/tosaic, and the output is written beside its
# mirror in the build tree.
function(tosaic_tablegen source output)
  cmake_path(GET source PARENT_PATH folder)
  set(source ${PROJECT_SOURCE_DIR}/include/tosaic/${source})
  set(path ${PROJECT_BINARY_DIR}/include/tosaic/${folder}/${output})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/tosaic/${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${source} -I${PROJECT_SOURCE_DIR}/include ${includes}
            --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${source}
    DEPFILE ${path}.d
    VERBATIM)
  string(MAKE_C_IDENTIFIER "generate/${folder}/${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(tosaic-headers ${target})
endfunction()
