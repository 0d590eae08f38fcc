tosaic_tablegen(Conversion/Passes.td Passes.h.inc -gen-pass-decls -name Conversion)

add_tosaic_library(TosaicConversion
  Access.cpp
  ControlFlow.cpp
  Convolution.cpp
  DataLayout.cpp
  Elementary.cpp
  Elementwise.cpp
  Fourier.cpp
  Indexing.cpp
  MathExpansion.cpp
  Movement.cpp
  Reduction.cpp
  Scalar.cpp
  SmallFloat.cpp
  TensorBuilder.cpp
  TosaicToLinalg.cpp
  TypeConversion.cpp

  LINK_LIBS
  TosaicCPU
  TosaicDialect
  TosaicSupport
)
