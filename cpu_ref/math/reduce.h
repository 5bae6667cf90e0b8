#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The oracles: plain loops in a wider type.
float ref_sum_f32(const float* values, size_t n);
double ref_sum_f64(const double* values, size_t n);

/// In vectors of the values' own type.
float ref_sum_tuned_f32(const float* values, size_t n);
double ref_sum_tuned_f64(const double* values, size_t n);

#ifdef __cplusplus
}
#endif
