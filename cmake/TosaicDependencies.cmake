# Finds LLVM and MLIR, and wraps them in the target TosaicMLIR.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/mlir)

add_library(TosaicMLIR INTERFACE)
target_include_directories(TosaicMLIR SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(TosaicMLIR INTERFACE MLIR LLVM)

find_package(FlatBuffers REQUIRED CONFIG)
