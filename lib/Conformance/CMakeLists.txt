add_tosaic_library(TosaicConformance
  Compliance.cpp
  Judge.cpp
  ReferenceModel.cpp
  Suite.cpp
  TestCase.cpp
  Workers.cpp

  LINK_LIBS
  TosaicImport
  TosaicPipeline
)
