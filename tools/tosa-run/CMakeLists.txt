add_tosaic_tool(tosa-run
  ReferenceFlags.cpp
  RunModel.cpp
  Timing.cpp
  tosa-run.cpp

  LINK_LIBS
  TosaicConformance
  TosaicToolOptions
)

# Loading the shared LLVM and MLIR takes as long as compiling a small graph.
set_target_properties(tosa-run PROPERTIES TOSAIC_STATIC_LLVM ON)
target_link_options(tosa-run PRIVATE LINKER:--gc-sections)
