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

/// Sum i is that of the touched words from `i * block` on, up to the next sum's or the end.
void ref_read(uint32_t* sums, size_t sum_count, const uint32_t* from, struct RefAccess access, size_t block);
void ref_write(uint32_t* to, uint32_t seed, struct RefAccess access);
void ref_copy(uint32_t* to, const uint32_t* from, struct RefAccess access);
void ref_triad(float* a, const float* b, const float* c, float scale, struct RefAccess access);

#ifdef __cplusplus
}
#endif
