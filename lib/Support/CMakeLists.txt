add_tosaic_library(TosaicSupport
  Constant.cpp
  ElementType.cpp
  Error.cpp
  Extent.cpp
  File.cpp
  ImportOptions.cpp
  Npy.cpp
  OutputFiles.cpp
  Resources.cpp
  ShapeOperands.cpp
  Tensor.cpp
  TensorFile.cpp
  TensorJSON.cpp
  TestDescription.cpp
  Text.cpp
  TypeNames.cpp)

# This is FallbackTypeIDResolver::registerImplicitTypeID; see TypeNames.cpp.
set(register _ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9StringRefE)
set_source_files_properties(TypeNames.cpp PROPERTIES
  COMPILE_DEFINITIONS TOSAIC_REGISTER_TYPE_ID="${register}")
target_link_options(TosaicSupport INTERFACE
  LINKER:--wrap=${register},--undefined=__wrap_${register})
