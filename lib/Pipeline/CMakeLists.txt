add_tosaic_library(TosaicPipeline
  Registration.cpp

  LINK_LIBS
  TosaicConversion
  TosaicDialect
  TosaicUpstream
)
