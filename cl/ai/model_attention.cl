// The attention of a layer of model.cl. decode.h has the method and the parameters. The new token's key and
// value are not in `k` and `v` but in a page of their own, `appended`, which is the last split.
//
// QUERY_HEADS  for each head of keys and values, at most 4

#pragma OPENCL FP_CONTRACT ON
#define DENORMALS_AS_ZERO

#include "ai/activations.h"
#include "ai/decode.h"

// A lane beyond the GQA group repeats its last head.
INLINE float query_at(const __global float* q, uint head, uint d) {
  return q[min(head, QUERY_HEADS - 1u) * HEAD_SIZE + d];
}

// `appended` has the keys and then the values of each layer.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void attend(__global float4* restrict partials, const __global float4* restrict queries,
                const __global uint4* restrict k, const __global uint4* restrict v,
                const __global uint4* restrict appended, uint layer, uint tokens, uint split_tokens) {
  __local AttendSpace space;
  const size_t kv_head = get_group_id(1);
  const size_t kv_heads = get_num_groups(1);
  const __global float* q =
      (const __global float*)queries + kv_head * QUERY_HEADS * HEAD_SIZE + get_local_id(0) % HEAD_VECTORS * 8;
  float4 query[8];
  FOR(d, 8) {
    query[d].x = query_at(q, 0, d);
    query[d].y = query_at(q, 1, d);
    query[d].z = query_at(q, 2, d);
    query[d].w = query_at(q, 3, d);
  }

  k += kv_head * tokens * HEAD_VECTORS;
  v += kv_head * tokens * HEAD_VECTORS;
  uint begin = get_group_id(0) * split_tokens;
  uint end = min(begin + split_tokens, tokens);
  if (begin >= tokens) {
    k = appended + (2 * layer * kv_heads + kv_head) * HEAD_VECTORS;
    v = k + kv_heads * HEAD_VECTORS;
    begin = 0;
    end = 1;
  }
  attend_to_split(partials, query, k, v, begin, end, &space);
}

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void merge(__global float* restrict attended, const __global float4* restrict partials, uint splits) {
  __local Partial scratch[GROUP];
  const float4 output = merge_splits(partials, splits, scratch);
  if (!holds_output()) return;
  const uint columns = get_num_groups(1) * QUERY_HEADS * HEAD_SIZE;
  FOR(head, QUERY_HEADS) {
    const uint column = (get_group_id(1) * QUERY_HEADS + head) * HEAD_SIZE + merged_dimension();
    attended[activation_index(column, columns)] = of_query_head(output, head);
  }
}
