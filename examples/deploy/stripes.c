//===- stripes.c - Calls a compiled model from C ------------------*- C -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Draws four striped images, and asks the example network which way each runs.
//
//===----------------------------------------------------------------------===//

#include "orientation.h"

#include <stdio.h>

enum { Images = 4, Size = 12 };

_Alignas(ORIENTATION_ARENA_ALIGN) static char arena[ORIENTATION_ARENA_BYTES];

int main(void) {
  int8_t images[Images][Size][Size];
  for (int y = 0; y != Size; ++y) {
    for (int x = 0; x != Size; ++x) {
      int phases[Images] = {y, x, x + y, x - y};
      for (int i = 0; i != Images; ++i)
        images[i][y][x] = phases[i] % 3 == 0 ? 127 : -128;
    }
  }

  int32_t scores[ORIENTATION_OUT_SCORES_ELEMENTS];
  int32_t classes[ORIENTATION_OUT_CLASSES_ELEMENTS];
  int status = orientation_run(&images[0][0][0], scores, classes, arena);
  if (status != 0) {
    fprintf(stderr, "%s\n", orientation_describe(status));
    return 1;
  }

  const char *names[] = {"horizontal", "vertical", "rising", "falling"};
  for (int i = 0; i != Images; ++i)
    puts(names[classes[i]]);
}
