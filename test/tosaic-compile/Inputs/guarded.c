//===- guarded.c - Runs a model against guard pages ---------------*- C -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the example network on the images that end the .npy file argv[1], and
// prints its outputs as tosa-run does.
//
//===----------------------------------------------------------------------===//

#include "model.h"

#include <stdio.h>
#include <sys/mman.h>

enum { Page = 1 << 16 };

/// Returns memory that starts or ends at an inaccessible page.
static void *allocate(size_t size, int guardStart) {
  size_t pages = (size + Page - 1) / Page * Page;
  char *start =
      mmap(0, pages + 2 * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + Page, pages, PROT_READ | PROT_WRITE);
  return start + Page + (guardStart ? 0 : pages - size);
}

static void print(const int32_t *values, int count) {
  for (int i = 0; i != count; ++i)
    printf("%d%c", values[i], i + 1 == count ? '\n' : ' ');
}

int main(int argc, char **argv) {
  FILE *file = fopen(argv[1], "rb");
  for (int guardStart = 0; guardStart != 2; ++guardStart) {
    int8_t *images = allocate(MODEL_IN_IMAGES_ELEMENTS, guardStart);
    int32_t *scores = allocate(4 * MODEL_OUT_SCORES_ELEMENTS, guardStart);
    int32_t *classes = allocate(4 * MODEL_OUT_CLASSES_ELEMENTS, guardStart);
    fseek(file, -MODEL_IN_IMAGES_ELEMENTS, SEEK_END);
    if (fread(images, MODEL_IN_IMAGES_ELEMENTS, 1, file) != 1)
      return 1;
    int status = model_run(images, scores, classes,
                           allocate(MODEL_ARENA_BYTES, guardStart));
    if (status != 0) {
      puts(model_describe(status));
      return 1;
    }
    print(scores, MODEL_OUT_SCORES_ELEMENTS);
    print(classes, MODEL_OUT_CLASSES_ELEMENTS);
  }
}
