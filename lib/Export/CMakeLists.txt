add_tosaic_library(TosaicExport
  TosaFile.cpp

  LINK_LIBS
  TosaicDialect
  TosaicSerialization
)
