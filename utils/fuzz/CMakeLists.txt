add_library(TosaicFuzz STATIC Harness.cpp Mutator.cpp)
tosaic_configure_target(TosaicFuzz)
target_link_libraries(TosaicFuzz PUBLIC TosaicImport onnx_proto -fsanitize=fuzzer)

foreach(reader desc npy onnx tosa)
  add_executable(fuzz-${reader} fuzz-${reader}.cpp)
  target_link_libraries(fuzz-${reader} PRIVATE TosaicFuzz)
endforeach()
