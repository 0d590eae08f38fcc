//===- Job.h - What the harness is asked to do ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parent and the harness share one file, which the harness maps at a fixed
// address. It starts with a Job, and holds the linked code and every buffer.
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_RUNTIME_HARNESS_JOB_H
#define TOSAIC_LIB_RUNTIME_HARNESS_JOB_H

#include <stdint.h>

/// Where the harness maps the file: clear of its own segments and of QEMU's.
#define TOSAIC_JOB_ADDRESS UINT64_C(0x1000000000)

/// A multiple of every page size.
#define TOSAIC_JOB_PAGE_SIZE UINT64_C(0x10000)

/// Pages of the file that are not simply readable and writable.
struct PageRange {
  uint64_t address;
  uint64_t size;
  /// As `mprotect` takes it.
  uint64_t protection;
};

struct Job {
  /// The address of an `int32_t (void **)`, and that of its argument.
  uint64_t function;
  uint64_t arguments;
  /// The address of an array of ranges, and its length.
  uint64_t ranges;
  uint64_t numRanges;
  /// The process that waits for this one.
  int32_t parent;
  /// What the function returned.
  int32_t status;
};

#endif // TOSAIC_LIB_RUNTIME_HARNESS_JOB_H
