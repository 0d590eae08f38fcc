# Each schema gives a verifier and builders, and a copy of itself for reflection.
set(schemas Common Legacy V0_30 V0_41 V0_80 V1)
set(source_dir ${PROJECT_SOURCE_DIR}/include/tosaic/Serialization)
set(output_dir ${PROJECT_BINARY_DIR}/include/tosaic/Serialization)
list(TRANSFORM schemas REPLACE ".+" "${source_dir}/\\0.fbs" OUTPUT_VARIABLE sources)
list(TRANSFORM schemas REPLACE ".+" "${output_dir}/\\0_generated.h" OUTPUT_VARIABLE headers)
list(TRANSFORM schemas REPLACE ".+" "${output_dir}/\\0_bfbs_generated.h" OUTPUT_VARIABLE copies)
add_custom_command(OUTPUT ${headers} ${copies}
  COMMAND flatbuffers::flatc --cpp --scoped-enums --bfbs-gen-embed --bfbs-builtins
          --no-warnings -o ${output_dir} ${sources}
  DEPENDS ${sources}
  VERBATIM)
add_custom_target(tosaic-schemas DEPENDS ${headers} ${copies})
add_dependencies(tosaic-headers tosaic-schemas)

add_tosaic_library(TosaicSerialization
  Encoding.cpp
  GraphFile.cpp
  Record.cpp
  Sharing.cpp
  LINK_LIBS TosaicSupport flatbuffers::flatbuffers_shared)
