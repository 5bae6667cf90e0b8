// The launches of decode.h: `attend_to_cache` is the body of the first, and `merge` is the second.
//
// LAUNCHES  2, or 1 to merge the splits as hand_over.h describes. A cache in one piece takes one in any case
//
// The file that includes this one has defined, for the head get_group_id(1) of keys and values:
//
// Output, store_output  the type of an output, and what stores those of one dimension
// Head, attend_to_head  its inputs, and what leaves the partial of one split in an AttendSpace

// For a partial that covers the whole cache.
INLINE void store_outputs(__global Output* out, const LOCAL float4* partial) {
  for (uint d = get_local_id(0); d < HEAD_SIZE; d += GROUP)
    store_output(out, d, partial[d] / partial[ROW_SUM_AT]);
}

#if LAUNCHES == 1
#include "ai/hand_over.h"

#define ATTEND_GROUP_SIZE GROUP_SIZE_ANY_OCCUPANCY(GROUP, 1)

typedef struct {
  AttendSpace own;
  HandOver handed;
} CacheSpace;

INLINE void attend_to_cache(__global Output* out, __global float4* partials, Head head,
                            LOCAL CacheSpace* space) {
  __global uint* state = (__global uint*)partials + get_group_id(1) * (32 + 2 * BUFFER_WORDS);
  uint split = get_group_id(0);
  uint fallbacks = 0;
  do {
    attend_to_head(head, split, &space->own);
    hand_over((LOCAL float*)space->own.partial, split, fallbacks > 0, state, &space->handed);
    split = space->handed.missing - 1;
  } while (split < SPLITS && ++fallbacks <= SPLITS);
  if (tile_of(space->handed.ticket) == SPLITS - 1) store_outputs(out, space->own.partial);
}
#else
#define ATTEND_GROUP_SIZE GROUP_SIZE(GROUP, 1)

typedef AttendSpace CacheSpace;

INLINE void attend_to_cache(__global Output* out, __global float4* partials, Head head,
                            LOCAL CacheSpace* space) {
  attend_to_head(head, get_group_id(0), space);
  if (get_num_groups(0) > 1) {
    store_partial(partials, space);
  } else {
    store_outputs(out, space->partial);
  }
}

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void merge(__global Output* restrict out, const __global float4* restrict partials, uint splits) {
  __local Partial scratch[GROUP];
  const float4 output = merge_splits(partials, splits, scratch);
  if (holds_output()) store_output(out, merged_dimension(), output);
}
#endif
