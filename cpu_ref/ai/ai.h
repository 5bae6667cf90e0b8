#pragma once

// A language model's kernels, in double precision. Arrays of uint16_t hold halves.

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ref_block_weights = 32, ref_head_size = 128, ref_gqa_group_size = 4 };

/// A weight is a half if `bits` is 16. Otherwise it is its bits, the lowest first, minus half their range,
/// times the scale of its block. `columns` is a whole number of blocks.
typedef struct {
  const void* weights;
  const uint16_t* scales;
  size_t rows;
  size_t columns;
  unsigned bits;
} RefWeights;

/// One row's weights.
void ref_dequantise(double* to, RefWeights w, size_t row);
/// y = W x.
void ref_gemv(double* y, RefWeights w, const double* x);

/// Rows are `stride` apart, and the output's padding is 0.
void ref_softmax(uint16_t* y, const uint16_t* x, size_t rows, size_t columns, size_t stride);
void ref_rmsnorm(uint16_t* y, const uint16_t* x, const uint16_t* gains, size_t rows, size_t columns,
                 size_t stride, double epsilon);

/// Causal grouped-query attention. Each of the `heads` has `queries` queries, which are those of its last
/// tokens, and each sees the tokens up to its own. Neighbouring heads share their keys and values. No row
/// maximum is subtracted, so scores must stay below 700.
void ref_attention(uint16_t* out, const uint16_t* q, const uint16_t* k, const uint16_t* v, size_t heads,
                   size_t queries, size_t tokens);

#ifdef __cplusplus
}
#endif
