//===- Header.cpp - The C header of a compiled model ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Header.h"

#include "tosaic/Codegen/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tosaic;
using llvm::formatv;

/// Joins the runs of letters and digits in `text` with single underscores.
static std::string joinWords(StringRef text) {
  SmallVector<StringRef> words;
  while (!(text = text.drop_until(llvm::isAlnum)).empty()) {
    words.push_back(text.take_while(llvm::isAlnum));
    text = text.drop_front(words.back().size());
  }
  return llvm::join(words, "_");
}

std::string tosaic::getModelIdentifier(StringRef text) {
  std::string name = joinWords(text);
  return !name.empty() && llvm::isAlpha(name.front())
             ? name
             : joinWords("model_" + name);
}

/// Returns a string literal, which can neither end a comment nor hold a
/// trigraph.
static std::string quote(StringRef text) {
  std::string literal;
  llvm::raw_string_ostream os(literal);
  os << '"';
  for (unsigned char c : text) {
    if (llvm::isPrint(c) && !StringRef("\"\\*?").contains(c))
      os << c;
    else
      os << llvm::format("\\%03o", c);
  }
  os << '"';
  return literal;
}

/// Returns the C type that holds an element. Small floats are held as bits.
static std::string getCType(ElementType type) {
  if (type == ElementType::F32)
    return "float";
  return formatv("{0}int{1}_t", isFloat(type) || isUnsigned(type) ? "u" : "",
                 8 * getStorageSize(type));
}

namespace {
class HeaderPrinter {
public:
  HeaderPrinter(StringRef name, const EntryInfo &entry, raw_ostream &os)
      : name(name), macro(name.upper()), entry(entry), os(os) {}

  void print(const Signature &signature);

private:
  void printTensor(const TensorSpec &spec, bool isInput);
  void printFunctions();
  void printStatusMessages();

  StringRef name;
  std::string macro;
  const EntryInfo &entry;
  raw_ostream &os;
  llvm::StringSet<> identifiers;
  SmallVector<std::string> parameters;
};
} // namespace

void HeaderPrinter::printTensor(const TensorSpec &spec, bool isInput) {
  // The prefix keeps a name clear of keywords and of the system's macros.
  std::string stem =
      joinWords((isInput ? "in_" : "out_") + StringRef(spec.name).lower());
  std::string identifier = stem;
  for (size_t i = parameters.size(); !identifiers.insert(identifier).second;
       ++i)
    identifier = formatv("{0}_{1}", stem, i);
  parameters.push_back(formatv("{0}{1} *{2}", isInput ? "const " : "",
                               getCType(spec.type), identifier));

  os << formatv("/* {0} {1}: {2}", isInput ? "Input" : "Output",
                quote(spec.name), formatType(spec.type, spec.shape));
  if (spec.quantization)
    os << ", standing for SCALE * (element - ZERO_POINT)";
  os << ". */\n";
  std::string define =
      formatv("#define {0}_{1}", macro, StringRef(identifier).upper());
  os << formatv("{0}_ELEMENTS {1}\n", define, spec.getNumElements());
  if (spec.quantization)
    os << formatv("{0}_SCALE {1:e8}f\n{0}_ZERO_POINT ({2})\n", define,
                  spec.quantization->scales.front(),
                  spec.quantization->zeroPoints.front());
  os << '\n';
}

void HeaderPrinter::printFunctions() {
  parameters.push_back("void *arena");
  std::string list = llvm::join(parameters, ",\n    ");
  if (entry.hasVariables)
    os << "/* Gives the variables, which live in the arena, their initial "
          "values. Call it\n   before the first run. Returns 0. */\n"
       << formatv("int {0}{1}(void *arena);\n\n", name, kResetSuffix);

  os << "/* Runs the model, and returns 0 or a failure's status. Tensors are "
        "dense and\n   row-major, and must not overlap. Calls with different "
        "arenas may run at\n   the same time. */\n"
     << formatv("int {0}{1}(\n    {2});\n\n", name, kRunSuffix, list);

  if (entry.isParallel)
    os << "/* The same, on several threads. `parallel_for` must call "
          "task(closure, part)\n   for each part below `parts`, on any "
          "threads, "
          "and return when all have. */\n"
       << formatv("int {0}{1}(\n    {2},\n", name, kRunParallelSuffix, list)
       << "    void (*parallel_for)(void *pool, void (*task)(void *closure, "
          "size_t part),\n"
          "                         void *closure, size_t parts),\n"
          "    void *pool);\n\n";

  if (!entry.customFunctions.empty())
    os << formatv("/* For its CUSTOM operators, the program must define {0}. "
                  "*/\n\n",
                  llvm::join(entry.customFunctions, ", "));
}

void HeaderPrinter::printStatusMessages() {
  os << "/* Describes the status of a run. */\n"
     << formatv("static inline const char *{0}_describe(int status) ", name)
     << "{\n  switch (status) {\n";
  auto printCase = [&](int64_t status, StringRef message) {
    os << formatv("  case {0}:\n    return {1};\n", status, quote(message));
  };
  printCase(kUnsupportedCPUStatus, "the model has no code for this CPU");
  printCase(0, "success");
  for (auto [index, message] : llvm::enumerate(entry.checks))
    printCase(static_cast<int64_t>(index) + 1, message);
  os << "  default:\n    return \"unknown status\";\n  }\n}\n\n";
}

void HeaderPrinter::print(const Signature &signature) {
  // An array and aligned_alloc both refuse some sizes, such as zero.
  uint64_t arenaBytes =
      llvm::alignTo(std::max<size_t>(entry.arenaBytes, 1), kBufferAlignment);
  os << formatv(R"(/* The model {0}, as compiled by Tosaic. */

#ifndef TOSAIC_MODEL_{1}_H
#define TOSAIC_MODEL_{1}_H

#include <stddef.h>
#include <stdint.h>

/* The working memory that the caller provides. It need not be initialised. */
#define {1}_ARENA_BYTES {2}
#define {1}_ARENA_ALIGN {3}

)",
                name, macro, arenaBytes, kBufferAlignment);
  for (const TensorSpec &spec : signature.inputs)
    printTensor(spec, /*isInput=*/true);
  for (const TensorSpec &spec : signature.outputs)
    printTensor(spec, /*isInput=*/false);
  os << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  printFunctions();
  printStatusMessages();
  os << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

void tosaic::printHeader(StringRef name, const Signature &signature,
                         const EntryInfo &entry, raw_ostream &os) {
  HeaderPrinter(name, entry, os).print(signature);
}
