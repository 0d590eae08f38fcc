tosaic_tablegen(Emit/Passes.td Passes.h.inc -gen-pass-decls -name Emit)

add_tosaic_library(TosaicEmit
  Backend.cpp
  Emit.cpp
  Parallel.cpp
  Program.cpp
  TimeKernels.cpp

  LINK_LIBS
  TosaicCodegen
  TosaicSupport
)
