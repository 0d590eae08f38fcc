add_subdirectory(tosaic-opt)
