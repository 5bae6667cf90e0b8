#include "stream.h"

#include "../extent.h"
#include "../vectorized.h"

enum { block_words = 4096 };

// Repeats a statement for `n` addresses `at`. The loop for neighbouring words stands apart to be vectorised.
#define FOR_WORDS(n, stride, statement)                                   \
  if ((stride) == 1) {                                                    \
    for (size_t at = 0; at < (n); ++at) (statement);                      \
  } else {                                                                \
    for (size_t at = 0; at < (n) * (stride); at += (stride)) (statement); \
  }

// Shares the touched words among the threads, in blocks of `n` words from address `start`.
#define FOR_BLOCKS(access, statement)                                                                       \
  _Pragma("omp parallel for schedule(static) if (access.count > block_words)") for (size_t first = 0;       \
                                                                                    first < (access).count; \
                                                                                    first += block_words) { \
    const size_t start = (access).offset + first * (access).stride;                                         \
    const size_t n = smaller(block_words, (access).count - first);                                          \
    statement;                                                                                              \
  }

REF_VECTORIZED static uint32_t sum_block(const uint32_t* from, size_t n, size_t stride) {
  uint32_t sum = 0;
  FOR_WORDS(n, stride, sum += from[at])
  return sum;
}

void ref_read(uint32_t* sums, size_t sum_count, const uint32_t* from, struct RefAccess access, size_t block) {
#pragma omp parallel for schedule(static) if (access.count > block_words)
  for (size_t i = 0; i < sum_count; ++i) {
    const size_t first = i * block;
    sums[i] = first >= access.count ? 0
                                    : sum_block(from + access.offset + first * access.stride,
                                                smaller(block, access.count - first), access.stride);
  }
}

static uint32_t scramble(uint32_t x) {
  x *= 0x9E3779B1U;
  return x ^ (x >> 15);
}

REF_VECTORIZED static void write_block(uint32_t* to, uint32_t seed, size_t n, size_t stride) {
  FOR_WORDS(n, stride, to[at] = scramble(seed + (uint32_t)at))
}

void ref_write(uint32_t* to, uint32_t seed, struct RefAccess access) {
  FOR_BLOCKS(access, write_block(to + start, seed + (uint32_t)start, n, access.stride))
}

REF_VECTORIZED static void copy_block(uint32_t* restrict to, const uint32_t* restrict from, size_t n,
                                      size_t stride) {
  FOR_WORDS(n, stride, to[at] = from[at])
}

void ref_copy(uint32_t* to, const uint32_t* from, struct RefAccess access) {
  FOR_BLOCKS(access, copy_block(to + start, from + start, n, access.stride))
}

REF_VECTORIZED static void triad_block(float* restrict a, const float* b, const float* c, float scale,
                                       size_t n, size_t stride) {
  FOR_WORDS(n, stride, a[at] = b[at] + c[at] * scale)
}

void ref_triad(float* a, const float* b, const float* c, float scale, struct RefAccess access) {
  FOR_BLOCKS(access, triad_block(a + start, b + start, c + start, scale, n, access.stride))
}
