//===- tosaic-compile.cpp - Compiles a model to deploy it -----------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Options.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/OutputFiles.h"

#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::opt<std::string> model{cl::Positional, cl::Required, cl::desc("<model>")};
  CompilerOptions compiler;
  cl::opt<std::string> output{"o", cl::desc("Write NAME.o and NAME.h into DIR"),
                              cl::value_desc("DIR/NAME")};
  cl::opt<bool> shared{"shared", cl::desc("Write NAME.so in place of NAME.o")};
  cl::opt<std::string> linker{"linker",
                              cl::desc("The C compiler that links NAME.so"),
                              cl::value_desc("program")};
  cl::opt<bool> bti{"bti", cl::desc("Mark branch targets, for AArch64's BTI")};
};
} // namespace

static llvm::Error compileModel(const Options &options) {
  auto variants = options.compiler.getCompileOptions();
  if (!variants)
    return variants.takeError();
  std::optional<Listing> listing = options.compiler.getListing();
  if (listing && (variants->size() > 1 || !options.output.empty()))
    return makeError("--emit takes one --cpu and no -o");
  if (!listing && (options.output.empty() || options.output == "-"))
    return makeError("expected -o DIR/NAME or --emit; see --help");

  std::unique_ptr<MLIRContext> context = createContext();
  auto module = options.compiler.import(options.model, *context);
  if (!module)
    return module.takeError();
  if (listing)
    return print(**module, *listing, variants->front(), llvm::outs());
  return compileToFiles(**module, *variants, options.output,
                        {options.bti, options.shared, options.linker});
}

int main(int argc, char **argv) {
  takeOverSignals();
  llvm::InitLLVM init(argc, argv);
  resetOptions();
  Options options;
  if (!parseOptions(argc, argv, "Compiles a model to an object and a header\n"))
    return static_cast<int>(Status::Failure);
  return finish(compileModel(options));
}
