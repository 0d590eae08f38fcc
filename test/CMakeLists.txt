find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
find_program(TOSAIC_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-tosaic
  COMMAND ${TOSAIC_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  COMMENT "Running Tosaic's lit tests"
  USES_TERMINAL)
get_property(depends GLOBAL PROPERTY TOSAIC_TEST_DEPENDS)
add_dependencies(check-tosaic ${depends})
