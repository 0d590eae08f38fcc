add_tosaic_tool(tosaic-translate
  tosaic-translate.cpp

  LINK_LIBS
  TosaicExport
  TosaicToolOptions
)

# Loading the shared LLVM and MLIR takes longer than converting a small graph.
set_target_properties(tosaic-translate PROPERTIES TOSAIC_STATIC_LLVM ON)
target_link_options(tosaic-translate PRIVATE LINKER:--gc-sections)
