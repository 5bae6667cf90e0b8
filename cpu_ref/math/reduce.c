#include "reduce.h"

#include "../extent.h"
#include "../vectorized.h"

enum { block = 4096, lanes = 32 };

#define DEFINE_SUMS(T, Wide, suffix)                                                                        \
  T ref_sum_##suffix(const T* values, size_t n) {                                                           \
    Wide total = 0;                                                                                         \
    _Pragma("omp parallel for schedule(static) reduction(+ : total)") for (size_t i = 0; i < n; ++i)        \
        total += values[i];                                                                                 \
    return (T)total;                                                                                        \
  }                                                                                                         \
                                                                                                            \
  REF_VECTORIZED static T sum_block_##suffix(const T* values, size_t n) {                                   \
    T sums[lanes] = {0};                                                                                    \
    size_t i = 0;                                                                                           \
    for (; i + lanes <= n; i += lanes) {                                                                    \
      for (size_t lane = 0; lane < lanes; ++lane) sums[lane] += values[i + lane];                           \
    }                                                                                                       \
    T total = 0;                                                                                            \
    for (; i < n; ++i) total += values[i];                                                                  \
    for (size_t lane = 0; lane < lanes; ++lane) total += sums[lane];                                        \
    return total;                                                                                           \
  }                                                                                                         \
                                                                                                            \
  T ref_sum_tuned_##suffix(const T* values, size_t n) {                                                     \
    Wide total = 0;                                                                                         \
    _Pragma("omp parallel for schedule(static) reduction(+ : total)") for (size_t i = 0; i < n; i += block) \
        total += sum_block_##suffix(values + i, smaller(block, n - i));                                     \
    return (T)total;                                                                                        \
  }

DEFINE_SUMS(float, double, f32)
DEFINE_SUMS(double, long double, f64)
