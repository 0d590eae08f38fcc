add_tosaic_library(TosaicImportONNX
  ElementwiseOps.cpp
  ImageOps.cpp
  IndexingOps.cpp
  MatrixOps.cpp
  Model.cpp
  Node.cpp
  ONNX.cpp
  Parse.cpp
  QuantizedOps.cpp
  RecurrentOps.cpp
  ReductionOps.cpp
  Scope.cpp
  ShapeOps.cpp
  LINK_LIBS TosaicFrontend)

target_link_libraries(TosaicImportONNX PRIVATE onnx_proto)
