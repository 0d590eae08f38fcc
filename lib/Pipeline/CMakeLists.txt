add_tosaic_library(TosaicPipeline
  Compile.cpp
  Pipeline.cpp
  Registration.cpp

  LINK_LIBS
  TosaicConversion
  TosaicDialect
  TosaicImport
  TosaicRuntime
  TosaicUpstream
)
