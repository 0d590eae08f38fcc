//===- TilePermission.h - Linux's leave to use AMX --------------*- C++ -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TOSAIC_CODEGEN_TILEPERMISSION_H
#define TOSAIC_CODEGEN_TILEPERMISSION_H

#include <array>
#include <cstdint>

namespace mlir::tosaic {

/// Linux faults on AMX instructions until the process has made this system
/// call: `arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA)`. It returns 0 if
/// the registers may be used.
constexpr std::array<int64_t, 3> kTileRequest = {158, 0x1023, 18};

} // namespace mlir::tosaic

#endif // TOSAIC_CODEGEN_TILEPERMISSION_H
