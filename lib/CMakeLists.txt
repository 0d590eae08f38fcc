# Each library uses only those above it.

add_subdirectory(Pipeline)
