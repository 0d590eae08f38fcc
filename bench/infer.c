//===- infer.c - One inference, marked for a trace ----------------*- C -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs a model of one input and one output: the object that Tosaic compiled as
// "model", or with LITERT defined, the .tflite file that the argument names.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  ((call) ? (fputs(#call " failed\n", stderr), exit(1)) : (void)0)

// Larger than any input or output of the models that are traced.
enum { TensorBytes = 1 << 20 };
static _Alignas(64) char input[TensorBytes], output[TensorBytes];

#ifdef LITERT
// LiteRT's wheel has its C library, but no headers.
typedef void *Handle;
int LiteRtCreateEnvironment(int numOptions, void *options, Handle *result);
int LiteRtCreateModelFromFile(Handle environment, const char *path,
                              Handle *result);
int LiteRtCreateOptions(Handle *result);
int LiteRtSetOptionsHardwareAccelerators(Handle options, int accelerators);
int LiteRtCreateCompiledModel(Handle environment, Handle model, Handle options,
                              Handle *result);
int LiteRtGetModelSignature(Handle model, size_t index, Handle *result);
int LiteRtGetSignatureInputTensorByIndex(Handle signature, size_t index,
                                         Handle *result);
int LiteRtGetSignatureOutputTensorByIndex(Handle signature, size_t index,
                                          Handle *result);
int LiteRtGetRankedTensorType(Handle tensor, void *type);
int LiteRtCreateTensorBufferFromHostMemory(void *type, void *memory,
                                           size_t bytes, void *deallocator,
                                           Handle *result);
int LiteRtRunCompiledModel(Handle model, size_t signature, size_t numInputs,
                           Handle *inputs, size_t numOutputs, Handle *outputs);
enum { CpuAccelerator = 1 };

static Handle compiled, inputBuffer, outputBuffer;

static Handle wrap(Handle tensor, char *memory) {
  _Alignas(16) char type[256];
  Handle buffer;
  CHECK(LiteRtGetRankedTensorType(tensor, type));
  CHECK(LiteRtCreateTensorBufferFromHostMemory(type, memory, TensorBytes, NULL,
                                               &buffer));
  return buffer;
}

static void load(const char *path) {
  Handle environment, model, options, signature, tensor;
  CHECK(LiteRtCreateEnvironment(0, NULL, &environment));
  CHECK(LiteRtCreateModelFromFile(environment, path, &model));
  CHECK(LiteRtCreateOptions(&options));
  CHECK(LiteRtSetOptionsHardwareAccelerators(options, CpuAccelerator));
  CHECK(LiteRtCreateCompiledModel(environment, model, options, &compiled));
  CHECK(LiteRtGetModelSignature(model, 0, &signature));
  CHECK(LiteRtGetSignatureInputTensorByIndex(signature, 0, &tensor));
  inputBuffer = wrap(tensor, input);
  CHECK(LiteRtGetSignatureOutputTensorByIndex(signature, 0, &tensor));
  outputBuffer = wrap(tensor, output);
}

static int infer(void) {
  return LiteRtRunCompiledModel(compiled, 0, 1, &inputBuffer, 1, &outputBuffer);
}

#else
#include "model.h"

static void load(const char *path) {}

static int infer(void) {
  static _Alignas(MODEL_ARENA_ALIGN) char arena[MODEL_ARENA_BYTES];
  return model_run((void *)input, (void *)output, arena);
}
#endif

// The trace names this function. Compile without optimisation, so that it
// stays.
static void mark(void) {}

int main(int argc, char **argv) {
  load(argv[1]);
  // The first inference also binds symbols and lays out memory.
  CHECK(infer());
  mark();
  CHECK(infer());
  mark();
}
