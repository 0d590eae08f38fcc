add_tosaic_tool(tosaic-type-rows tosaic-type-rows.cpp LINK_LIBS TosaicDialect)

add_custom_target(tosaic-docs
  COMMAND ${CMAKE_COMMAND} -E env
          --modify PATH=path_list_prepend:${LLVM_TOOLS_BINARY_DIR}
          --modify PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
          ${PROJECT_SOURCE_DIR}/utils/generate_docs.py
  DEPENDS tosaic-type-rows
  COMMENT "Generating docs/reference")
