# Each library uses only those above it.

add_subdirectory(Support)
add_subdirectory(Serialization)
add_subdirectory(Dialect)
add_subdirectory(Upstream)
add_subdirectory(Import)
add_subdirectory(CPU)
add_subdirectory(Conversion)
add_subdirectory(Codegen)
add_subdirectory(Emit)
add_subdirectory(Runtime)
add_subdirectory(Pipeline)
add_subdirectory(Conformance)
