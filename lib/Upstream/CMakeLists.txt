tosaic_tablegen(Upstream/Passes.td Passes.h.inc -gen-pass-decls -name TosaicUpstream)

add_tosaic_library(TosaicUpstream
  FromTosa.cpp
  Graph.cpp
  Operators.cpp
  Passes.cpp
  ToTosa.cpp
  LINK_LIBS TosaicDialect)
