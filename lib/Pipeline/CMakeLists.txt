tosaic_tablegen(Pipeline/Passes.td Passes.h.inc -gen-pass-decls -name TosaicPipeline)

add_tosaic_library(TosaicPipeline
  Compile.cpp
  ExposeIntermediates.cpp
  FoldConstants.cpp
  Pipeline.cpp
  Registration.cpp

  LINK_LIBS
  TosaicConversion
  TosaicDialect
  TosaicTransforms
  TosaicImport
  TosaicRuntime
  TosaicUpstream
)
