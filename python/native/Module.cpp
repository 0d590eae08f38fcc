//===- Module.cpp - The extension's entry point ---------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Everything here is private to the package, whose Python files are the API.
//
//===----------------------------------------------------------------------===//

#include "GIL.h"
#include "Native.h"

#include "tosaic/Version.h"

using namespace mlir::tosaic::python;

#ifdef TOSAIC_TOOLS_IN_PYTHON
#define TOSAIC_TOOL(NAME, MAIN) int MAIN(int, char **);
#include "Tools.inc"
#undef TOSAIC_TOOL

/// Runs the tool that the first argument names. A wheel's commands do this, so
/// that it holds one copy of LLVM.
static int runTool(std::vector<std::string> arguments) {
  std::vector<char *> argv;
  for (std::string &argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);
#define TOSAIC_TOOL(NAME, MAIN)                                                \
  if (arguments.at(0) == NAME)                                                 \
    return MAIN(static_cast<int>(arguments.size()), argv.data());
#include "Tools.inc"
#undef TOSAIC_TOOL
  throw py::value_error("unknown tool " + arguments.front());
}
#endif

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(translateException);
  InsideLLVM::registerAtExit();
  module.attr("VERSION") = TOSAIC_VERSION;
  bindProgram(module);
  bindCompiler(module);
  bindBuilder(module);
  bindExecutable(module);
#ifdef TOSAIC_TOOLS_IN_PYTHON
  module.def("run_tool", runTool);
#endif
}
