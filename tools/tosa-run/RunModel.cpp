//===- RunModel.cpp - Runs one model --------------------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RunModel.h"
#include "Timing.h"

#include "tosaic/Support/Error.h"
#include "tosaic/Support/File.h"
#include "tosaic/Support/OutputFiles.h"
#include "tosaic/Support/TensorFile.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::tosaic;
namespace cl = llvm::cl;

ModelOptions::ModelOptions()
    : inputs("input", cl::desc("An input, by its name or position"),
             cl::value_desc("name=file.npy"), cl::cat(category)),
      customLibraries("custom-library",
                      cl::desc("A library with CUSTOM operators' functions"),
                      cl::value_desc("file.so"), cl::cat(category)),
      outputDir("output-dir", cl::desc("Write each output as .npy"),
                cl::value_desc("dir"), cl::cat(category)),
      intermediatesDir("dump-intermediates",
                       cl::desc("Write every operator's result as .npy"),
                       cl::value_desc("dir"), cl::cat(category)),
      randomInputs("random-inputs",
                   cl::desc("Fill the inputs not given with seeded values"),
                   cl::cat(category)),
      print("print", cl::desc("Print each output"), cl::cat(category)),
      bench("bench", cl::desc("Time the graph"), cl::cat(category)),
      profile("profile", cl::desc("Time each kernel"), cl::cat(category)),
      json("json", cl::desc("Print times as JSON"), cl::cat(category)),
      seed("seed", cl::desc("The seed of random inputs"), cl::cat(category)),
      repeat("repeat", cl::desc("Run this many times, keeping the variables"),
             cl::init(1), cl::cat(category)),
      benchSeconds("bench-seconds", cl::desc("How long to time for"),
                   cl::init(1.0), cl::cat(category)) {}

namespace {
/// An input as its file stores it.
struct InputFile {
  StringRef name;
  StringRef path;
  Tensor tensor;
};
} // namespace

static llvm::Expected<std::vector<InputFile>>
readInputFiles(const ModelOptions &options) {
  std::vector<InputFile> files;
  for (StringRef argument : options.inputs) {
    auto [name, path] = argument.split('=');
    if (path.empty())
      return makeError("--input is '{0}', must be like name=file.npy",
                       argument);
    llvm::Expected<Tensor> tensor = readTensor(path);
    if (!tensor)
      return tensor.takeError();
    files.push_back({name, path, std::move(*tensor)});
  }
  return files;
}

/// Returns a tensor for each input, from its file or else from the seed.
static llvm::Expected<SmallVector<Tensor, 0>>
bindInputs(const Signature &signature, std::vector<InputFile> files,
           const ModelOptions &options) {
  SmallVector<InputFile *> fileOfInput(signature.inputs.size());
  for (InputFile &file : files) {
    llvm::Expected<size_t> index = signature.findInput(file.name);
    if (!index)
      return addContext("--input", index.takeError());
    if (std::exchange(fileOfInput[*index], &file))
      return makeError("input '{0}' is given twice",
                       signature.inputs[*index].name);
  }

  SmallVector<Tensor, 0> inputs;
  for (const auto &[i, spec, file] :
       llvm::enumerate(signature.inputs, fileOfInput)) {
    if (!file && !options.randomInputs && !options.bench && !options.profile)
      return makeError("input '{0}' ({1}) needs --input or --random-inputs",
                       spec.name, formatType(spec.type, spec.shape));
    llvm::Expected<Tensor> input =
        file ? conformTensor(std::move(file->tensor), spec)
             : Tensor::createRandom(spec, (uint64_t{options.seed} << 32) + i);
    if (!input)
      return addContext(file ? file->path : StringRef(spec.name),
                        input.takeError());
    inputs.push_back(std::move(*input));
  }
  return inputs;
}

/// Finds the functions of `program`'s CUSTOM operators in `libraries`.
static llvm::Error findCustomFunctions(const Program &program,
                                       ArrayRef<std::string> libraries,
                                       llvm::StringMap<void *> &functions) {
  for (const std::string &path : libraries) {
    // Without a folder in it, the loader would search its own.
    SmallString<256> absolute(path);
    std::ignore = llvm::sys::fs::make_absolute(absolute);
    std::string message;
    auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(
        absolute.c_str(), &message);
    if (!library.isValid())
      return makeError("--custom-library: {0}", message);
    for (const std::string &name : program.entry.customFunctions)
      if (void *function = library.getAddressOfSymbol(name.c_str()))
        functions.try_emplace(name, function);
  }
  return llvm::Error::success();
}

static llvm::Expected<Model> compileModel(ModuleOp module,
                                          CompileOptions &compileOptions,
                                          const ModelOptions &options) {
  llvm::Expected<Program> program = compileToProgram(module, compileOptions);
  if (!program)
    return program.takeError();
  if (llvm::Error error =
          findCustomFunctions(*program, options.customLibraries,
                              compileOptions.runtime.customFunctions))
    return error;
  return Model::load(std::move(*program), compileOptions.pipeline.threads,
                     compileOptions.runtime);
}

static void printTensors(ArrayRef<TensorSpec> specs, ArrayRef<Tensor> tensors) {
  raw_ostream &os = llvm::outs();
  for (auto [spec, tensor] : llvm::zip(specs, tensors)) {
    os << spec.name << ": " << formatType(spec.type, spec.shape) << '\n';
    tensor.printElements(os);
    os << '\n';
  }
}

/// Writes the drafts of the files that `options` ask for.
static llvm::Error writeOutputs(OutputFiles &files, const Model &model,
                                const Signature &signature,
                                ArrayRef<Tensor> outputs,
                                const ModelOptions &options) {
  if (!options.outputDir.empty())
    if (llvm::Error error =
            writeTensors(files, options.outputDir, signature.outputs, outputs))
      return error;
  if (!options.intermediatesDir.empty())
    if (llvm::Error error = writeTensors(files, options.intermediatesDir,
                                         model.getOutputs(), outputs))
      return error;
  return llvm::Error::success();
}

static llvm::Error reportTiming(Model &model, MutableArrayRef<Tensor> inputs,
                                MutableArrayRef<Tensor> outputs,
                                Seconds compileTime,
                                const ModelOptions &options) {
  SmallVector<void *> buffers;
  for (Tensor &tensor : llvm::concat<Tensor>(inputs, outputs))
    buffers.push_back(tensor.getData());
  llvm::Expected<Timing> timing =
      timeModel(model, buffers, Seconds(options.benchSeconds.getValue()));
  if (!timing)
    return timing.takeError();
  (options.json ? printTimingAsJSON : printTiming)(model, *timing, compileTime,
                                                   llvm::outs());
  return flushOutput();
}

llvm::Error tosaic::runModel(StringRef path, const CompilerOptions &compiler,
                             CompileOptions compileOptions,
                             const ModelOptions &options) {
  bool isTimed = options.bench || options.profile;
  if (options.json && !isTimed)
    return makeError("--json needs --bench or --profile");
  if (double seconds = options.benchSeconds;
      seconds < 0 || !std::isfinite(seconds))
    return makeError("--bench-seconds is {0}, must be finite and not negative",
                     seconds);
  if (options.repeat == 0)
    return makeError("--repeat is 0, must be at least 1");
  compileOptions.pipeline.profile = options.profile;
  compileOptions.pipeline.dumpIntermediates = !options.intermediatesDir.empty();

  llvm::Expected<std::vector<InputFile>> files = readInputFiles(options);
  if (!files)
    return files.takeError();
  decltype(ImportOptions::inputShapes) shapes;
  for (const InputFile &file : *files)
    shapes[file.name.str()].assign(file.tensor.getShape());

  auto start = std::chrono::steady_clock::now();
  std::unique_ptr<MLIRContext> context = createContext();
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      compiler.import(path, *context, std::move(shapes));
  if (!module)
    return module.takeError();
  if (std::optional<Listing> listing = compiler.getListing())
    return print(**module, *listing, compileOptions, llvm::outs());

  // Compiling adds the intermediate results to the graph's own outputs.
  Signature signature = llvm::cantFail(getSignature(**module));
  llvm::Expected<Model> model = compileModel(**module, compileOptions, options);
  if (!model)
    return model.takeError();
  Seconds compileTime = std::chrono::steady_clock::now() - start;

  llvm::Expected<SmallVector<Tensor, 0>> inputs =
      bindInputs(signature, std::move(*files), options);
  if (!inputs)
    return inputs.takeError();
  SmallVector<Tensor, 0> outputs;
  for (unsigned run = 0; run != options.repeat; ++run) {
    if (llvm::Error error = model->run(*inputs).moveInto(outputs))
      return addContext(path, std::move(error));
    if (options.print)
      printTensors(signature.outputs, outputs);
    if (llvm::Error error = flushOutput())
      return error;
  }
  OutputFiles written;
  if (llvm::Error error =
          writeOutputs(written, *model, signature, outputs, options))
    return error;
  if (isTimed)
    if (llvm::Error error =
            reportTiming(*model, *inputs, outputs, compileTime, options))
      return error;
  return written.commit();
}
