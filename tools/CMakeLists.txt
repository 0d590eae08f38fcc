add_subdirectory(Common)
add_subdirectory(tosa-run)
add_subdirectory(tosaic-compile)
add_subdirectory(tosaic-opt)
add_subdirectory(tosaic-translate)

# A plugin shares the libraries of mlir-opt, which a wheel does without.
if(NOT TOSAIC_WHEEL)
  add_subdirectory(Plugin)
endif()
