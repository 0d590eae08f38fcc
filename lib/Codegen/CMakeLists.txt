tosaic_tablegen(Codegen/Passes.td Passes.h.inc -gen-pass-decls)

add_tosaic_library(TosaicCodegen
  Access.cpp
  CPUModel.cpp
  Pipelines.cpp
  Target.cpp
  VectorBuilder.cpp
  Buffers/AssignBuffers.cpp
  Buffers/Bufferizer.cpp
  Buffers/OutlineKernels.cpp
  Buffers/Placement.cpp
  Buffers/PlanArena.cpp
  LLVM/ApplyScale.cpp
  LLVM/KernelsToLLVM.cpp
  LLVM/ReturnStatus.cpp
  LLVM/SelectInstructions.cpp

  LINK_LIBS
  TosaicConversion
  TosaicCPU
  TosaicSupport
)
target_include_directories(TosaicCodegen PRIVATE .)
