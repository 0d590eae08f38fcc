tosaic_tablegen(CPU/CPUOps.td CPUDialect.h.inc -gen-dialect-decls)
tosaic_tablegen(CPU/CPUOps.td CPUDialect.cpp.inc -gen-dialect-defs)
tosaic_tablegen(CPU/CPUOps.td CPUEnums.h.inc -gen-enum-decls)
tosaic_tablegen(CPU/CPUOps.td CPUEnums.cpp.inc -gen-enum-defs)
tosaic_tablegen(CPU/CPUOps.td CPUOps.h.inc -gen-op-decls)
tosaic_tablegen(CPU/CPUOps.td CPUOps.cpp.inc -gen-op-defs)

add_tosaic_library(TosaicCPU CPUOps.cpp)
