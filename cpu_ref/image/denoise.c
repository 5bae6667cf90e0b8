// For one offset in the window, the patch distances of a whole tile are box sums of one plane of squared
// differences. They are whole numbers below 2^24, and so exact.

#include <string.h>

#include "../extent.h"
#include "../vectorized.h"
#include "image.h"
#include "rounding.h"

enum {
  tile_width = 64,
  tile_height = 32,
  patch_radius = ref_patch / 2,
  margin = patch_radius + ref_window / 2
};
enum { box_width = tile_width + ref_patch - 1, box_height = tile_height + ref_patch - 1 };

typedef float Planes[3][tile_height + 2 * margin][tile_width + 2 * margin];
typedef float Sums[4][tile_height][tile_width];  // Weighted R, G and B, and the weights.

// 2^-x for x >= 0, within 3e-7 of the largest weight. The C library's exp2f would not be vectorised.
static inline float half_to_the(float x) {
  const int32_t whole = (int32_t)(x + 0.5F);
  const float t = ((float)whole - x) * 0.69314718F;
  const float series =
      1 + t * (1 + t * (1.F / 2 + t * (1.F / 6 + t * (1.F / 24 + t * (1.F / 120 + t * (1.F / 720))))));
  const int32_t bits = (whole < 64 ? 127 - whole : 0) << 23;
  float power = 0;
  memcpy(&power, &bits, sizeof power);
  return series * power;
}

// dx and dy count from the window's corner.
REF_VECTORIZED static void add_offset(Sums sums, Planes planes, size_t rows, size_t dx, size_t dy,
                                      float scale) {
  enum { centre = ref_window / 2 };
  float squares[box_height][box_width];
  float down[box_width] = {0};
  for (size_t y = 0; y < rows + ref_patch - 1; ++y) {
#pragma omp simd
    for (size_t x = 0; x < box_width; ++x) {
      float square = 0;
      for (size_t c = 0; c < 3; ++c) {
        const float difference = planes[c][y + centre][x + centre] - planes[c][y + dy][x + dx];
        square += difference * difference;
      }
      squares[y][x] = square;
      down[x] += square;
    }
    if (y < ref_patch - 1) continue;

    const size_t row = y - (ref_patch - 1);
#pragma omp simd
    for (size_t x = 0; x < tile_width; ++x) {
      float distance = 0;
      for (size_t i = 0; i < ref_patch; ++i) distance += down[x + i];
      const float weight = half_to_the(distance * scale);
      for (size_t c = 0; c < 3; ++c) {
        sums[c][row][x] += weight * planes[c][row + patch_radius + dy][x + patch_radius + dx];
      }
      sums[3][row][x] += weight;
    }
    for (size_t x = 0; x < box_width; ++x) down[x] -= squares[row][x];
  }
}

static void denoise_tile(uint8_t* to, RefPicture picture, float h, size_t left, size_t top) {
  const size_t rows = smaller(tile_height, picture.height - top);
  Planes planes;
  for (size_t y = 0; y < rows + 2 * margin; ++y) {
    const uint8_t* row =
        picture.pixels + 4 * picture.width * clamped((ptrdiff_t)(top + y) - margin, picture.height);
    for (size_t x = 0; x < tile_width + 2 * margin; ++x) {
      const uint8_t* pixel = row + 4 * clamped((ptrdiff_t)(left + x) - margin, picture.width);
      for (size_t c = 0; c < 3; ++c) planes[c][y][x] = pixel[c];
    }
  }

  Sums sums = {{{0}}};
  const float scale = 1.44269504F / (3 * ref_patch * ref_patch * h * h);
  for (size_t dy = 0; dy < ref_window; ++dy) {
    for (size_t dx = 0; dx < ref_window; ++dx) add_offset(sums, planes, rows, dx, dy, scale);
  }

  for (size_t y = 0; y < rows; ++y) {
    for (size_t x = 0; x < smaller(tile_width, picture.width - left); ++x) {
      const size_t at = 4 * ((top + y) * picture.width + left + x);
      for (size_t c = 0; c < 3; ++c) to[at + c] = to_byte(sums[c][y][x] / sums[3][y][x]);
      to[at + 3] = picture.pixels[at + 3];
    }
  }
}

void ref_denoise(uint8_t* to, RefPicture picture, float h) {
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (size_t top = 0; top < picture.height; top += tile_height) {
    for (size_t left = 0; left < picture.width; left += tile_width) denoise_tile(to, picture, h, left, top);
  }
}
