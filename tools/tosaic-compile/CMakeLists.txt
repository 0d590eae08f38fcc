add_tosaic_tool(tosaic-compile tosaic-compile.cpp LINK_LIBS TosaicToolOptions)
