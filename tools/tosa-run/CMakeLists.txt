add_tosaic_tool(tosa-run
  ReferenceFlags.cpp
  RunModel.cpp
  Timing.cpp
  tosa-run.cpp

  LINK_LIBS
  TosaicConformance
  TosaicToolOptions
)
