//===- Forms.h - Chooses the instruction of a contraction -------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_LIB_CODEGEN_SELECT_FORMS_H
#define TOSAIC_LIB_CODEGEN_SELECT_FORMS_H

#include "Select/Contraction.h"
#include "Tiling.h"

namespace mlir::tosaic {

/// Whether the weights of `c` are bytes still, less their zero point.
bool weightsFitBytes(const Contraction &c);

/// Returns the fastest way for `target` to multiply the operands of `c`.
/// `fitsBytes` is the result of `weightsFitBytes`.
cpu::DotForm chooseForm(const Contraction &c, const Target &target,
                        bool fitsBytes);

/// Returns the type in which `target` keeps the sums of `c`.
Type chooseAccumulator(const Contraction &c, const Target &target);

/// Describes `c` to the cost model. Each sum takes `steps` dots of `form`.
ContractionShape getShape(const Contraction &c, cpu::DotForm form,
                          Type accumulator, int64_t steps);

/// Whether `form` reads its input plus 128.
bool hasUnsignedInput(cpu::DotForm form);

/// Returns the type in which a kernel of `form` reads its input, or null to
/// read it as it is.
Type getInputEncoding(const Contraction &c, cpu::DotForm form,
                      Type accumulator);

/// Returns the type in which a kernel of `shape` reads its weights. With
/// `widen`, that may be wider than they need.
Type getWeightEncoding(const Contraction &c, const ContractionShape &shape,
                       bool fitsBytes, bool widen);

} // namespace mlir::tosaic

#endif // TOSAIC_LIB_CODEGEN_SELECT_FORMS_H
