#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// C = A * B for n x n matrices in row-major order.

/// The oracles: plain loops that sum in double precision.
void ref_gemm_f32(float* c, const float* a, const float* b, size_t n);
void ref_gemm_f64(double* c, const double* a, const double* b, size_t n);

/// Blocked for caches and registers, in the matrices' own precision.
void ref_gemm_tuned_f32(float* c, const float* a, const float* b, size_t n);
void ref_gemm_tuned_f64(double* c, const double* a, const double* b, size_t n);

#ifdef __cplusplus
}
#endif
