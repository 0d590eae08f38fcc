add_subdirectory(Common)
add_subdirectory(tosa-run)
add_subdirectory(tosaic-opt)
add_subdirectory(tosaic-translate)
