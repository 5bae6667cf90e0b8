#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Transposes an n x n matrix.
void ref_transpose_f32(float* to, const float* from, size_t n);
void ref_transpose_f64(double* to, const double* from, size_t n);

/// The orthonormal DCT-II of each 8 x 8 block of an n x n plane, in double precision. The sides of `to` are n
/// rounded up to whole blocks, for which the plane's last row and column are repeated.
void ref_dct8x8_f32(float* to, const float* from, size_t n);
void ref_dct8x8_f64(double* to, const double* from, size_t n);

#ifdef __cplusplus
}
#endif
