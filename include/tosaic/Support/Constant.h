//===- Constant.h - The elements of attributes ------------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_SUPPORT_CONSTANT_H
#define TOSAIC_SUPPORT_CONSTANT_H

#include "tosaic/Support/Tensor.h"

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/BuiltinTypes.h"

#include <memory>

namespace mlir::tosaic {

/// The elements of a dense, splat or `dense_resource` attribute, in the storage
/// that `ElementType` describes. They are copied only if the attribute stores
/// them in another way.
class Constant : public TensorRef {
public:
  /// Whether `attr` has a known element type and holds all of its elements. An
  /// elided resource does not.
  static bool isReadable(ElementsAttr attr);

  /// `attr` must be readable, and must outlive the result.
  explicit Constant(ElementsAttr attr);

private:
  std::unique_ptr<char[]> copy;
};

/// Returns the elements of a readable integer attribute, sign-extended, with
/// booleans as 0 and 1.
SmallVector<int64_t> getIntValues(ElementsAttr attr);

/// Returns the elements of a readable attribute.
SmallVector<double> getDoubleValues(ElementsAttr attr);

/// Makes an attribute from a copy of `bytes`, which are in the storage that
/// `ElementType` describes. A large one is a `dense_resource` named after
/// `name`, which is neither hashed nor uniqued.
///
/// If `owner` is given it keeps `bytes` alive, and a resource shares them.
ElementsAttr makeConstant(ShapedType type, ArrayRef<char> bytes,
                          StringRef name = "constant",
                          std::shared_ptr<const void> owner = nullptr);

/// Makes an attribute of an integer type from `values`, wrapped to that type.
ElementsAttr makeIntConstant(ShapedType type, ArrayRef<int64_t> values);

} // namespace mlir::tosaic

#endif // TOSAIC_SUPPORT_CONSTANT_H
