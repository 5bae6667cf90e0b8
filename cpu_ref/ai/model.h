#pragma once

// One step of decoding in a transformer like Llama, in double precision.

#include "ai.h"

#ifdef __cplusplus
extern "C" {
#endif

/// No matrix of a layer has more rows or columns.
enum { ref_model_widest = 28672 };

typedef struct {
  RefWeights qkv;      ///< The rows of the queries, then of the keys, then of the values.
  RefWeights output;   ///< Of attention.
  RefWeights gate_up;  ///< A row of each by turns.
  RefWeights down;
  const uint16_t* keys;  ///< The cache, by head, token and dimension.
  const uint16_t* values;
} RefLayer;

typedef struct {
  const RefLayer* layers;
  size_t layer_count;
  size_t kv_heads;
  RefWeights embedding;  ///< It makes the logits too.
  const float* gains;    ///< Two rows for each layer, and one for the logits.
  double epsilon;
  double rope_base;
  size_t tokens;  ///< In the cache, and so the new token's position.
} RefModel;

/// `appended` gets the new token's keys and then its values, for each layer. They are rounded to halves
/// before they are used, as the cache's were.
void ref_decode_token(double* logits, uint16_t* appended, const RefModel* model, size_t token);

/// The angle by which the dimensions 2 * `pair` and the next of a head are rotated.
double ref_rope_angle(size_t position, size_t pair, double base);

#ifdef __cplusplus
}
#endif
