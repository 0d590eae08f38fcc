add_tosaic_tool(tosaic-opt tosaic-opt.cpp LINK_LIBS TosaicPipeline)
