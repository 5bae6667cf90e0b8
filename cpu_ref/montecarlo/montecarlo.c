#include "montecarlo.h"

#include <math.h>

#include "../extent.h"
#include "../vectorized.h"

// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
typedef struct {
  uint32_t a, b, c, d;
} Words;

static inline Words philox(uint64_t counter, uint64_t seed) {
  Words w = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
#pragma GCC unroll 10
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = (uint64_t)0xD2511F53 * w.a;
    const uint64_t second = (uint64_t)0xCD9E8D57 * w.c;
    w.a = (uint32_t)(second >> 32) ^ w.b ^ ((uint32_t)seed + round * 0x9E3779B9);
    w.c = (uint32_t)(first >> 32) ^ w.d ^ ((uint32_t)(seed >> 32) + round * 0xBB67AE85);
    w.b = (uint32_t)second;
    w.d = (uint32_t)first;
  }
  return w;
}

void ref_philox(uint32_t words[4], uint64_t counter, uint64_t seed) {
  const Words w = philox(counter, seed);
  words[0] = w.a, words[1] = w.b, words[2] = w.c, words[3] = w.d;
}

enum { block_samples = 256 };

// The words of at least `samples` samples from `first` on, which is a multiple of 4.
REF_VECTORIZED static void draw(uint32_t* words, uint64_t first, size_t samples, uint32_t dims,
                                uint64_t seed) {
#pragma omp simd
  for (size_t i = 0; i < (samples + 3) / 4 * dims; ++i) {
    const Words w = philox(first / 4 * dims + i, seed);
    words[4 * i] = w.a, words[4 * i + 1] = w.b, words[4 * i + 2] = w.c, words[4 * i + 3] = w.d;
  }
}

REF_VECTORIZED static uint32_t count_hits(const uint32_t* words, size_t samples) {
  uint32_t hits = 0;
  for (size_t i = 0; i < samples; ++i) {
    hits += (uint64_t)words[2 * i] * words[2 * i] <= ~((uint64_t)words[2 * i + 1] * words[2 * i + 1]);
  }
  return hits;
}

static size_t end_of(size_t slice, RefSampling sampling) {
  return smaller((slice + 1) * sampling.slice_samples, sampling.samples);
}

void ref_circle_hits(uint32_t* hits, size_t first, size_t count, RefSampling sampling) {
#pragma omp parallel for schedule(static) if (count > 1)
  for (size_t slice = first; slice < first + count; ++slice) {
    const size_t end = end_of(slice, sampling);
    uint32_t sum = 0;
    for (size_t at = slice * sampling.slice_samples; at < end; at += block_samples) {
      uint32_t words[2 * block_samples];
      draw(words, at, smaller(block_samples, end - at), 2, sampling.seed);
      sum += count_hits(words, smaller(block_samples, end - at));
    }
    hits[slice] = sum;
  }
}

static double value_at(const uint32_t* words, RefIntegrand f) {
  const double a = f.a;
  double sum = 0;
  double product = 1;
  for (uint32_t i = 0; i < f.dims; ++i) {
    const double x = ((words[i] >> 9) + 0.5) * 0x1p-23;
    const double off = x - f.u;
    if (f.family == ref_discontinuous && i < 2 && off > 0) return 0;
    if (f.family == ref_product_peak) product *= 1 / (a * a) + off * off;
    sum += f.family == ref_gaussian ? off * off : f.family == ref_continuous ? fabs(off) : x;
  }
  switch (f.family) {
    case ref_oscillatory:
      return cos(2 * acos(-1.0) * f.u + a * sum);
    case ref_product_peak:
      return 1 / product;
    case ref_corner_peak:
      return pow(1 + a * sum, -1.0 - f.dims);
    case ref_gaussian:
      return exp(-a * a * sum);
    case ref_continuous:
      return exp(-a * sum);
    default:
      return exp(a * sum);
  }
}

void ref_integrand_sums(float* sums, size_t first, size_t count, RefSampling sampling,
                        RefIntegrand integrand) {
#pragma omp parallel for schedule(static) if (count > 1)
  for (size_t slice = first; slice < first + count; ++slice) {
    const size_t end = end_of(slice, sampling);
    double sum = 0;
    for (size_t at = slice * sampling.slice_samples; at < end; at += block_samples) {
      uint32_t words[ref_most_dims * block_samples];
      const size_t samples = smaller(block_samples, end - at);
      draw(words, at, samples, integrand.dims, sampling.seed);
      for (size_t i = 0; i < samples; ++i) sum += value_at(words + i * integrand.dims, integrand);
    }
    sums[slice] = (float)sum;
  }
}
