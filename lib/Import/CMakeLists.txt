add_subdirectory(NNAPI)
add_subdirectory(ONNX)

add_tosaic_library(TosaicImport
  Diagnostics.cpp
  Import.cpp
  MLIR/Bytecode.cpp
  MLIR/Limits.cpp
  TOSA/Block.cpp
  TOSA/Declaration.cpp
  TOSA/Graph.cpp
  TOSA/Legacy.cpp
  TOSA/Operator.cpp
  TOSA/StridedResize.cpp

  LINK_LIBS
  TosaicDialect
  TosaicImportNNAPI
  TosaicImportONNX
  TosaicSerialization
  TosaicUpstream
)
