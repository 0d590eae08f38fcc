add_tosaic_library(TosaicSupport
  Constant.cpp
  ElementType.cpp
  Error.cpp
  Tensor.cpp)
