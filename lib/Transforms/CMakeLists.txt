tosaic_tablegen(Transforms/Passes.td Passes.h.inc -gen-pass-decls -name TosaicTransforms)

add_tosaic_library(TosaicTransforms
  Merge.cpp
  Simplify.cpp
  Sink.cpp
  Tabulate.cpp
  LINK_LIBS TosaicDialect)
