tosaic_tablegen(Conversion/Passes.td Passes.h.inc -gen-pass-decls -name Conversion)

add_tosaic_library(TosaicConversion
  Elementary.cpp
  MathExpansion.cpp
  Scalar.cpp
  SmallFloat.cpp
)
