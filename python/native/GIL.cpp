//===- GIL.cpp - Native work beside Python's threads ----------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GIL.h"

#include <atomic>
#include <pthread.h>
#include <unistd.h>

using namespace mlir::tosaic::python;

void WithoutGIL::acquire() {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // An exiting Python ends a daemon thread by unwinding its stack, which
    // C++ cannot allow here. Wait for the exit, as Python itself does
    // from 3.14.
    while (true)
      pause();
  }
}

bool WithoutGIL::checkSignals() {
  acquire();
  bool hasRaised = PyErr_CheckSignals() != 0;
  state = PyEval_SaveThread();
  return hasRaised;
}

static std::atomic<unsigned> threadsInsideLLVM;

InsideLLVM::Entry::Entry() { ++threadsInsideLLVM; }

// This runs before the thread asks for the GIL, which it may never get.
InsideLLVM::~InsideLLVM() {
  --threadsInsideLLVM;
  threadsInsideLLVM.notify_all();
}

void InsideLLVM::registerAtExit() {
  Py_AtExit([] {
    while (unsigned count = threadsInsideLLVM)
      threadsInsideLLVM.wait(count);
  });
  // A fork has none of the other threads.
  pthread_atfork(nullptr, nullptr, [] { threadsInsideLLVM = 0; });
}
