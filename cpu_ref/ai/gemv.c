#include "../half.h"
#include "../vectorized.h"
#include "ai.h"

/// A level times a scale has at most 19 significant bits, so a float holds it.
static inline void dequantise_block(float* to, RefWeights w, size_t block) {
  const uint16_t* halves = (const uint16_t*)w.weights + block * ref_block_weights * w.bits / 16;
  const uint8_t* bytes = (const uint8_t*)halves;
  if (w.bits == 16) {
    for (size_t i = 0; i < ref_block_weights; ++i) to[i] = from_half(halves[i]);
    return;
  }
  const float scale = from_half(w.scales[block]);
  if (w.bits == 8) {
    for (size_t i = 0; i < ref_block_weights; ++i) to[i] = (float)(bytes[i] - 128) * scale;
    return;
  }
#pragma omp simd
  for (size_t i = 0; i < ref_block_weights / 2; ++i) {
    to[2 * i] = (float)((bytes[i] & 15) - 8) * scale;
    to[2 * i + 1] = (float)((bytes[i] >> 4) - 8) * scale;
  }
}

void ref_dequantise(double* to, RefWeights w, size_t row) {
  const size_t blocks = w.columns / ref_block_weights;
  for (size_t block = 0; block < blocks; ++block) {
    float weights[ref_block_weights];
    dequantise_block(weights, w, row * blocks + block);
    for (size_t i = 0; i < ref_block_weights; ++i) to[block * ref_block_weights + i] = weights[i];
  }
}

REF_VECTORIZED static double row_product(RefWeights w, size_t row, const double* x) {
  const size_t blocks = w.columns / ref_block_weights;
  double sums[ref_block_weights] = {0};
  for (size_t block = 0; block < blocks; ++block) {
    float weights[ref_block_weights];
    dequantise_block(weights, w, row * blocks + block);
#pragma omp simd
    for (size_t i = 0; i < ref_block_weights; ++i) sums[i] += weights[i] * x[block * ref_block_weights + i];
  }
  double sum = 0;
  for (size_t i = 0; i < ref_block_weights; ++i) sum += sums[i];
  return sum;
}

void ref_gemv(double* y, RefWeights w, const double* x) {
#pragma omp parallel for schedule(static)
  for (size_t row = 0; row < w.rows; ++row) y[row] = row_product(w, row, x);
}
