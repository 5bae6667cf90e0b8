#include "model.h"

#include "../half.h"

double ref_rope_angle(size_t position, size_t pair, double base) {
  return (double)position * pow(base, -2.0 * (double)pair / ref_head_size);
}

static void rms_norm(double* to, const double* residual, const RefModel* model, size_t norm) {
  const size_t hidden = model->embedding.columns;
  double squares = 0;
  for (size_t i = 0; i < hidden; ++i) squares += residual[i] * residual[i];
  const double scale = 1 / sqrt(squares / (double)hidden + model->epsilon);
  for (size_t i = 0; i < hidden; ++i) to[i] = residual[i] * scale * model->gains[norm * hidden + i];
}

static void rotate(double* heads, size_t count, const RefModel* model) {
  for (size_t i = 0; i < count; i += 2) {
    const double angle = ref_rope_angle(model->tokens, i % ref_head_size / 2, model->rope_base);
    const double first = heads[i];
    heads[i] = first * cos(angle) - heads[i + 1] * sin(angle);
    heads[i + 1] = first * sin(angle) + heads[i + 1] * cos(angle);
  }
}

/// Adds a token's weighted value to `acc`, and returns its weight. Scores are far below 700, so no row
/// maximum is subtracted.
static double attend_to(double* acc, const double* query, const uint16_t* key, const uint16_t* value) {
  double dot = 0;
#pragma omp simd reduction(+ : dot)
  for (size_t d = 0; d < ref_head_size; ++d) dot += query[d] * from_half(key[d]);
  const double weight = exp(dot / sqrt(ref_head_size));
  for (size_t d = 0; d < ref_head_size; ++d) acc[d] += weight * from_half(value[d]);
  return weight;
}

static void attend(double* out, const double* queries, const uint16_t* appended, const RefModel* model,
                   const RefLayer* layer) {
  const size_t heads = layer->output.columns / ref_head_size;
#pragma omp parallel for schedule(static)
  for (size_t head = 0; head < heads; ++head) {
    const size_t kv_head = head / (heads / model->kv_heads);
    const double* query = queries + head * ref_head_size;
    double acc[ref_head_size] = {0};
    double sum = attend_to(acc, query, appended + kv_head * ref_head_size,
                           appended + (model->kv_heads + kv_head) * ref_head_size);
    for (size_t token = 0; token < model->tokens; ++token) {
      const size_t at = (kv_head * model->tokens + token) * ref_head_size;
      sum += attend_to(acc, query, layer->keys + at, layer->values + at);
    }
    for (size_t d = 0; d < ref_head_size; ++d) out[head * ref_head_size + d] = acc[d] / sum;
  }
}

void ref_decode_token(double* logits, uint16_t* appended, const RefModel* model, size_t token) {
  const size_t hidden = model->embedding.columns;
  const size_t key_rows = model->kv_heads * ref_head_size;
  double residual[ref_model_widest] = {0};
  double x[ref_model_widest] = {0};
  double y[ref_model_widest] = {0};
  ref_dequantise(residual, model->embedding, token);

  for (size_t number = 0; number < model->layer_count; ++number, appended += 2 * key_rows) {
    const RefLayer* layer = &model->layers[number];
    const size_t query_rows = layer->output.columns;
    rms_norm(x, residual, model, 2 * number);
    ref_gemv(y, layer->qkv, x);
    rotate(y, query_rows + key_rows, model);
    for (size_t i = 0; i < 2 * key_rows; ++i) appended[i] = to_half(y[query_rows + i]);
    attend(x, y, appended, model, layer);
    ref_gemv(y, layer->output, x);
    for (size_t i = 0; i < hidden; ++i) residual[i] += y[i];

    rms_norm(x, residual, model, 2 * number + 1);
    ref_gemv(y, layer->gate_up, x);
    for (size_t i = 0; i < layer->down.columns; ++i) x[i] = y[2 * i] / (1 + exp(-y[2 * i])) * y[2 * i + 1];
    ref_gemv(y, layer->down, x);
    for (size_t i = 0; i < hidden; ++i) residual[i] += y[i];
  }
  rms_norm(x, residual, model, 2 * model->layer_count);
  ref_gemv(logits, model->embedding, x);
}
