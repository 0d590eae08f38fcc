add_tosaic_library(TosaicImportNNAPI
  ArithmeticOps.cpp
  Call.cpp
  ControlOps.cpp
  ImageOps.cpp
  Model.cpp
  MovementOps.cpp
  NNAPI.cpp
  RecurrentOps.cpp
  RegionOps.cpp
  LINK_LIBS TosaicFrontend)
