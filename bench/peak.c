//===- peak.c - The most arithmetic that one core can do ----------*- C -*-===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints the multiply-accumulates a second of independent chains of the host's
// best instruction, for f32 and for int8. Compile it for the native CPU.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>
#include <time.h>

#if defined(__aarch64__)
#include <arm_neon.h>
typedef float32x4_t Floats;
typedef int32x4_t Ints;
#define FMA(sum, x) vfmaq_f32(sum, x, x)
#if defined(__ARM_FEATURE_MATMUL_INT8)
#define DOT(sum, x) vmmlaq_s32(sum, (int8x16_t)x, (int8x16_t)x)
enum { MacsPerLane = 8 };
#elif defined(__ARM_FEATURE_DOTPROD)
#define DOT(sum, x) vdotq_s32(sum, (int8x16_t)x, (int8x16_t)x)
enum { MacsPerLane = 4 };
#else
#define DOT(sum, x) vmlal_high_s16(sum, (int16x8_t)x, (int16x8_t)x)
enum { MacsPerLane = 1 };
#endif

#elif defined(__AVX512VNNI__)
#include <immintrin.h>
typedef __m512 Floats;
typedef __m512i Ints;
#define FMA(sum, x) _mm512_fmadd_ps(x, x, sum)
#define DOT(sum, x) _mm512_dpbusd_epi32(sum, x, x)
enum { MacsPerLane = 4 };

#else
#include <immintrin.h>
typedef __m256 Floats;
typedef __m256i Ints;
#define FMA(sum, x) _mm256_fmadd_ps(x, x, sum)
#if defined(__AVXVNNI__)
#define DOT(sum, x) _mm256_dpbusd_avx_epi32(sum, x, x)
enum { MacsPerLane = 4 };
#else
#define DOT(sum, x) _mm256_add_epi32(sum, _mm256_madd_epi16(x, x))
enum { MacsPerLane = 2 };
#endif
#endif

// Enough chains to hide the latency, and few enough to stay in registers.
enum { Chains = sizeof(Floats) == 32 ? 12 : 24, Steps = 200000, Rounds = 100 };

// Emits nothing, but stops the compiler from merging or dropping a chain.
#if defined(__aarch64__)
#define HIDE(value) __asm__ volatile("" : "+w"(value))
#else
#define HIDE(value) __asm__ volatile("" : "+v"(value))
#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

#define DEFINE_MEASURE(name, Vector, STEP)                                     \
  static double name(void) {                                                   \
    double best = 0;                                                           \
    for (int round = 0; round != Rounds; ++round) {                            \
      double start = now();                                                    \
      Vector sums[Chains] = {0}, x = {0};                                      \
      for (int step = 0; step != Steps; ++step) {                              \
        _Pragma("unroll") for (int i = 0; i != Chains; ++i) {                  \
          HIDE(x);                                                             \
          sums[i] = STEP(sums[i], x);                                          \
          HIDE(sums[i]);                                                       \
        }                                                                      \
      }                                                                        \
      double rate = sizeof x / 4.0 * Chains * Steps / (now() - start);         \
      best = rate > best ? rate : best;                                        \
    }                                                                          \
    return best;                                                               \
  }

DEFINE_MEASURE(measureFloats, Floats, FMA)
DEFINE_MEASURE(measureInts, Ints, DOT)

int main(void) {
  printf("{\"f32\": %.0f, \"int8\": %.0f}\n", measureFloats(),
         measureInts() * MacsPerLane);
}
