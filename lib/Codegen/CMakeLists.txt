tosaic_tablegen(Codegen/Passes.td Passes.h.inc -gen-pass-decls)

add_tosaic_library(TosaicCodegen
  Access.cpp
  Band.cpp
  CPUModel.cpp
  Generics.cpp
  Pipelines.cpp
  Preconditions.cpp
  Target.cpp
  Tiling.cpp
  VectorBuilder.cpp
  Buffers/AssignBuffers.cpp
  Buffers/Bufferizer.cpp
  Buffers/OutlineKernels.cpp
  Buffers/Placement.cpp
  Buffers/PlanArena.cpp
  LLVM/ApplyScale.cpp
  LLVM/KernelsToLLVM.cpp
  LLVM/Narrowing.cpp
  LLVM/ReturnStatus.cpp
  LLVM/SelectInstructions.cpp
  Select/Contraction.cpp
  Select/FuseElementwise.cpp
  Select/InputEncoding.cpp
  Select/Packing.cpp
  Select/SelectKernels.cpp
  Select/SimplifyScales.cpp
  Select/Winograd.cpp
  Select/ZeroPoints.cpp
  Vector/Accumulators.cpp
  Vector/BandSums.cpp
  Vector/Body.cpp
  Vector/ContractKernel.cpp
  Vector/GenericKernel.cpp
  Vector/KernelBuilder.cpp
  Vector/Sweep.cpp
  Vector/TileOperands.cpp
  Vector/Vectorize.cpp
  Vector/WinogradKernel.cpp

  LINK_LIBS
  TosaicConversion
  TosaicCPU
  TosaicSupport
)
target_include_directories(TosaicCodegen PRIVATE .)
