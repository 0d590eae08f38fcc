tosaic_tablegen(Dialect/Base.td Dialect.h.inc -gen-dialect-decls)
tosaic_tablegen(Dialect/Base.td Dialect.cpp.inc -gen-dialect-defs)
tosaic_tablegen(Dialect/Base.td Enums.h.inc -gen-enum-decls)
tosaic_tablegen(Dialect/Base.td Enums.cpp.inc -gen-enum-defs)
tosaic_tablegen(Dialect/Base.td Interfaces.h.inc -gen-op-interface-decls)
tosaic_tablegen(Dialect/Base.td Interfaces.cpp.inc -gen-op-interface-defs)
tosaic_tablegen(Dialect/Ops.td Ops.h.inc -gen-op-decls)
tosaic_tablegen(Dialect/Ops.td Ops.cpp.inc -gen-op-defs)
tosaic_tablegen(Dialect/Passes.td Passes.h.inc -gen-pass-decls -name TosaicDialect)

add_tosaic_library(TosaicDialect
  Checks.cpp
  ControlOps.cpp
  DataOps.cpp
  Dialect.cpp
  ElementwiseOps.cpp
  Rules.cpp
  TensorOps.cpp
  TypeRows.cpp
  TypeTables.cpp
  Validate.cpp
  LINK_LIBS TosaicSupport)
