add_tosaic_library(TosaicImport
  Diagnostics.cpp
  Import.cpp
  TOSA/Graph.cpp
  TOSA/Legacy.cpp
  TOSA/Operator.cpp
  TOSA/StridedResize.cpp

  LINK_LIBS
  TosaicDialect
  TosaicSerialization
  TosaicUpstream
)
