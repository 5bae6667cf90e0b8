// Decode attention for queries and outputs in fp16. decode.h and split_kv.h have the method and the
// parameters.

#pragma OPENCL FP_CONTRACT ON
#define DENORMALS_AS_ZERO

#include "ai/decode.h"

typedef ushort Output;

INLINE void store_output(__global Output* out, uint dimension, float4 output) {
  out += get_group_id(1) * GQA_GROUP_SIZE * HEAD_SIZE + dimension;
  FOR(head, GQA_GROUP_SIZE) out[head * HEAD_SIZE] = (ushort)to_half(of_query_head(output, head));
}

typedef struct {
  const __global uint4 *q, *k, *v;
  uint tokens, split_tokens;
} Head;

INLINE void attend_to_head(Head head, uint split, LOCAL AttendSpace* space) {
  const __global uint4* q = head.q + get_local_id(0) % HEAD_VECTORS;
  float4 query[8];
  FOR(d, 8) {
    query[d].x = half_at(q[0], d);
    query[d].y = half_at(q[HEAD_VECTORS], d);
    query[d].z = half_at(q[2 * HEAD_VECTORS], d);
    query[d].w = half_at(q[3 * HEAD_VECTORS], d);
  }
  const uint begin = split * head.split_tokens;
  attend_to_split(query, head.k, head.v, begin, min(begin + head.split_tokens, head.tokens), space);
}

#include "ai/split_kv.h"

__kernel ATTEND_GROUP_SIZE SUB_GROUP_SIZE void attend(__global Output* restrict out,
                                                      __global float4* partials, uint split_tokens,
                                                      const __global uint4* restrict q,
                                                      const __global uint4* restrict k,
                                                      const __global uint4* restrict v, uint tokens) {
  __local CacheSpace space;
  const size_t kv_head = get_group_id(1);
  const size_t start = kv_head * tokens * HEAD_VECTORS;
  const Head head = {q + kv_head * GQA_GROUP_SIZE * HEAD_VECTORS, k + start, v + start, tokens, split_tokens};
  attend_to_cache(out, partials, head, &space);
}
