// The attention of a layer of model.h. decode.h and split_kv.h have the method and the parameters. The new
// token's key and value are not in `k` and `v` but in a page of their own, `appended`, which is the last
// split.
//
// QUERY_HEADS  for each head of keys and values, at most 4

#pragma OPENCL FP_CONTRACT ON
#define DENORMALS_AS_ZERO

#include "ai/activations.h"
#include "ai/decode.h"

typedef float Output;

INLINE void store_output(__global Output* attended, uint dimension, float4 output) {
  const uint columns = get_num_groups(1) * QUERY_HEADS * HEAD_SIZE;
  FOR(head, QUERY_HEADS) {
    const uint column = (get_group_id(1) * QUERY_HEADS + head) * HEAD_SIZE + dimension;
    attended[activation_index(column, columns)] = of_query_head(output, head);
  }
}

typedef struct {
  const __global float* q;
  const __global uint4 *k, *v, *new_k, *new_v;
  uint tokens, split_tokens;
} Head;

// A lane beyond the GQA group repeats its last head.
INLINE float query_at(const __global float* q, uint head, uint d) {
  return q[min(head, QUERY_HEADS - 1u) * HEAD_SIZE + d];
}

INLINE void attend_to_head(Head head, uint split, LOCAL AttendSpace* space) {
  const __global float* q = head.q + get_local_id(0) % HEAD_VECTORS * 8;
  float4 query[8];
  FOR(d, 8) {
    query[d].x = query_at(q, 0, d);
    query[d].y = query_at(q, 1, d);
    query[d].z = query_at(q, 2, d);
    query[d].w = query_at(q, 3, d);
  }
  const uint begin = split * head.split_tokens;
  const bool is_new = begin >= head.tokens;
  attend_to_split(query, is_new ? head.new_k : head.k, is_new ? head.new_v : head.v, is_new ? 0 : begin,
                  is_new ? 1 : min(begin + head.split_tokens, head.tokens), space);
}

#include "ai/split_kv.h"

// `appended` has the keys and then the values of each layer.
__kernel ATTEND_GROUP_SIZE SUB_GROUP_SIZE void attend(
    __global Output* restrict attended, __global float4* partials, uint split_tokens,
    const __global float4* restrict queries, const __global uint4* restrict k,
    const __global uint4* restrict v, const __global uint4* restrict appended, uint layer, uint tokens) {
  __local CacheSpace space;
  const size_t kv_head = get_group_id(1);
  const size_t kv_heads = get_num_groups(1);
  const size_t start = kv_head * tokens * HEAD_VECTORS;
  const __global float* q = (const __global float*)queries + kv_head * QUERY_HEADS * HEAD_SIZE;
  const __global uint4* new_k = appended + (2 * layer * kv_heads + kv_head) * HEAD_VECTORS;
  const Head head = {q, k + start, v + start, new_k, new_k + kv_heads * HEAD_VECTORS, tokens, split_tokens};
  attend_to_cache(attended, partials, head, &space);
}
