add_tosaic_library(TosaicPipeline
  Pipeline.cpp
  Registration.cpp

  LINK_LIBS
  TosaicConversion
  TosaicDialect
  TosaicRuntime
  TosaicUpstream
)
