//===- Harness.cpp - What the fuzzers share -------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include "tosaic/Dialect/Passes.h"
#include "tosaic/Import/Diagnostics.h"
#include "tosaic/Import/Import.h"
#include "tosaic/Import/MLIRLimits.h"
#include "tosaic/Support/TensorFile.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::tosaic;

/// The LLVM and MLIR libraries are not instrumented, so they would not clear
/// the marks that their headers make in our code.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:handle_abort=1";
}

/// A context is slow to make and only grows, so each serves many inputs.
static MLIRContext &getContext() {
  constexpr unsigned usesPerContext = 200;
  static std::optional<MLIRContext> context;
  static unsigned uses = 0;
  if (uses++ % usesPerContext == 0)
    context.emplace(MLIRContext::Threading::DISABLED);
  return *context;
}

static void expectReason(llvm::Error error) {
  if (StringRef(llvm::toString(std::move(error)))
          .starts_with("failed for no stated reason"))
    llvm::reportFatalInternalError("a model was refused in silence");
}

void fuzz::testModel(ArrayRef<uint8_t> contents, StringRef name) {
  auto buffer =
      llvm::MemoryBuffer::getMemBufferCopy(llvm::toStringRef(contents), name);
  // Only the check of the limits is ours. The reader is MLIR's.
  if (isBytecode(*buffer)) {
    llvm::consumeError(checkMLIRSource(*buffer));
    return;
  }
  MLIRContext &context = getContext();
  auto module = importModel(std::move(buffer), context);
  if (!module) {
    expectReason(module.takeError());
    return;
  }

  ValidatePassOptions options;
  options.level = "8k";
  PassManager passes(&context);
  passes.enableVerifier(false);
  passes.addPass(createValidatePass(options));
  expectReason(captureErrors(context, [&] { return passes.run(**module); }));
}

void fuzz::testTensor(llvm::Expected<Tensor> (*parse)(StringRef),
                      StringRef contents) {
  std::optional<Tensor> stored = expectedToOptional(parse(contents));
  if (!stored)
    return;
  stored->printElements(llvm::nulls());
  for (ElementType type :
       llvm::enum_seq_inclusive(ElementType::Bool, ElementType::F64,
                                llvm::force_iteration_on_noniterable_enum)) {
    Tensor copy =
        cantFail(Tensor::create(stored->getType(), stored->getShape()));
    llvm::copy(stored->getBytes(), copy.getData());
    llvm::consumeError(
        conformTensor(std::move(copy),
                      {"x", type, llvm::to_vector(stored->getShape())})
            .takeError());
  }
}
