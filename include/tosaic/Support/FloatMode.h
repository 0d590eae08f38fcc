//===- FloatMode.h - The floating-point mode --------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_FLOATMODE_H
#define TOSAIC_SUPPORT_FLOATMODE_H

#include <fenv.h>

namespace mlir::tosaic {

/// While this lives, the thread rounds to nearest, keeps subnormal floats and
/// does not trap. A library that was linked with `-ffast-math` changes that for
/// the whole process. New threads take the mode of the one that starts them.
class DefaultFloatMode {
public:
  DefaultFloatMode() {
    fegetmode(&saved);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  ~DefaultFloatMode() { fesetmode(&saved); }

private:
  femode_t saved;
};

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_FLOATMODE_H
