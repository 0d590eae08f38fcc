add_tosaic_library(TosaicFrontend
  ControlFlow.cpp
  Elementwise.cpp
  Expr.cpp
  GraphBuilder.cpp
  Indexing.cpp
  Math.cpp
  Movement.cpp
  Product.cpp
  Quantization.cpp
  Reduction.cpp
  Resize.cpp
  Window.cpp
  LINK_LIBS TosaicDialect TosaicSupport)
