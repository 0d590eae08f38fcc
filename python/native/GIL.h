//===- GIL.h - Native work beside Python's threads --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_PYTHON_NATIVE_GIL_H
#define TOSAIC_PYTHON_NATIVE_GIL_H

#include <Python.h>

namespace mlir::tosaic::python {

/// Releases the GIL for as long as it lives. Unlike pybind11's class for this,
/// it does not abort a process that exits while a daemon thread is inside.
class WithoutGIL {
public:
  WithoutGIL() : state(PyEval_SaveThread()) {}
  WithoutGIL(const WithoutGIL &) = delete;
  ~WithoutGIL() { acquire(); }

  /// Runs Python's signal handlers. Returns whether one raised an exception,
  /// which is then pending.
  bool checkSignals();

private:
  void acquire();

  PyThreadState *state;
};

/// Releases the GIL for work in LLVM. An exiting Python waits for that work,
/// which would crash once LLVM's globals were destroyed.
class InsideLLVM {
public:
  ~InsideLLVM();

  /// Arranges the wait. The module calls this once.
  static void registerAtExit();

private:
  /// Counts a thread in while it still has the GIL, so that an exit cannot miss
  /// it.
  struct Entry {
    Entry();
  } entry;
  WithoutGIL released;
};

} // namespace mlir::tosaic::python

#endif // TOSAIC_PYTHON_NATIVE_GIL_H
