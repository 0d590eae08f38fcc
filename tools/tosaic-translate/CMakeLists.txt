add_tosaic_tool(tosaic-translate
  tosaic-translate.cpp

  LINK_LIBS
  TosaicExport
  TosaicToolOptions
)
