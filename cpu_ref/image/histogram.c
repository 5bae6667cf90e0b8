#include <string.h>

#include "../extent.h"
#include "../vectorized.h"
#include "image.h"

// Neighbouring pixels often share a bin. They count in different copies, and so do not wait for each other.
enum { bins = 256, copies = 4, block = 2048 };

REF_VECTORIZED static void count_block(uint32_t* counts, const uint8_t* pixels, size_t n) {
  uint16_t slots[block];
  for (uint32_t i = 0; i < n; ++i) {
    const uint8_t* pixel = pixels + 4 * (size_t)i;
    slots[i] =
        (uint16_t)(((77U * pixel[0] + 150U * pixel[1] + 29U * pixel[2] + 128) >> 8) * copies + i % copies);
  }
  for (size_t i = 0; i < n; ++i) ++counts[slots[i]];
}

void ref_histogram(uint32_t* counts, RefPicture picture) {
  const size_t n = picture.width * picture.height;
  uint32_t spread[bins * copies] = {0};
#pragma omp parallel for schedule(static) reduction(+ : spread)
  for (size_t i = 0; i < n; i += block) count_block(spread, picture.pixels + 4 * i, smaller(block, n - i));
  memset(counts, 0, bins * sizeof *counts);
  for (size_t slot = 0; slot < bins * copies; ++slot) counts[slot / copies] += spread[slot];
}
