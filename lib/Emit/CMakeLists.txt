tosaic_tablegen(Emit/Passes.td Passes.h.inc -gen-pass-decls -name Emit)

add_tosaic_library(TosaicEmit
  Backend.cpp
  CPUSelector.cpp
  Emit.cpp
  Header.cpp
  LongFunctions.cpp
  ObjectWeights.cpp
  Parallel.cpp
  PollLoops.cpp
  Program.cpp
  ProgramFile.cpp
  Standalone.cpp
  TimeKernels.cpp

  LINK_LIBS
  TosaicCodegen
  TosaicSupport
)
