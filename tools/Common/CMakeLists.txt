add_tosaic_library(TosaicToolOptions Exit.cpp Options.cpp LINK_LIBS TosaicPipeline)
target_include_directories(TosaicToolOptions PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tools>)
