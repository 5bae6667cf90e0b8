#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// `count` words, `stride` apart from word `offset` on.
struct RefAccess {
  size_t count;
  size_t stride;
  size_t offset;
};

/// How the touched words are shared among sums. Each block of `lanes * unroll * width` words feeds `lanes`
/// sums, which take `width` words in turn.
struct RefSumLayout {
  size_t sums;
  size_t lanes;
  size_t unroll;
  size_t width;
};

void ref_read(uint32_t* sums, const uint32_t* from, struct RefAccess access, struct RefSumLayout layout);
void ref_write(uint32_t* to, uint32_t seed, struct RefAccess access);
void ref_copy(uint32_t* to, const uint32_t* from, struct RefAccess access);
void ref_triad(float* a, const float* b, const float* c, float scale, struct RefAccess access);

#ifdef __cplusplus
}
#endif
