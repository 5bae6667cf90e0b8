// Decode attention for queries and outputs in fp16. decode.h has the method and the parameters.

#pragma OPENCL FP_CONTRACT ON
#define DENORMALS_AS_ZERO

#include "ai/decode.h"

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void attend(__global float4* restrict partials, const __global uint4* restrict q,
                const __global uint4* restrict k, const __global uint4* restrict v, uint tokens,
                uint split_tokens) {
  __local AttendSpace space;
  const size_t kv_head = get_group_id(1);
  q += kv_head * GQA_GROUP_SIZE * HEAD_VECTORS + get_local_id(0) % HEAD_VECTORS;
  float4 query[8];
  FOR(d, 8) {
    query[d].x = half_at(q[0], d);
    query[d].y = half_at(q[HEAD_VECTORS], d);
    query[d].z = half_at(q[2 * HEAD_VECTORS], d);
    query[d].w = half_at(q[3 * HEAD_VECTORS], d);
  }
  const size_t head_start = kv_head * tokens * HEAD_VECTORS;
  const uint begin = get_group_id(0) * split_tokens;
  attend_to_split(partials, query, k + head_start, v + head_start, begin, min(begin + split_tokens, tokens),
                  &space);
}

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void merge(__global ushort* restrict out, const __global float4* restrict partials, uint splits) {
  __local Partial scratch[GROUP];
  const float4 output = merge_splits(partials, splits, scratch);
  if (!holds_output()) return;
  out += get_group_id(1) * GQA_GROUP_SIZE * HEAD_SIZE + merged_dimension();
  FOR(head, GQA_GROUP_SIZE) out[head * HEAD_SIZE] = (ushort)to_half(of_query_head(output, head));
}
