// Attention for one new token of each sequence, by Flash-Decoding (Dao, Haziza, Massa and Sizov, 2023), also
// called split-KV. Each work-group attends to one split of the KV cache, and makes a partial result for it.
// The partials are then rescaled to their common row maximum, and added up. split_kv.h has the launches.
//
// The keys and values of a head are read once for its GQA group, whose query heads, up to four, are the lanes
// of a float4. Sixteen work-items form a team, and take eight dimensions each of the same tokens. Each team
// runs an online softmax of its own.
//
// GROUP    work-items in a group, a multiple of 16
// UNROLL   tokens that a team takes from each tile, and partials that an item loads at once
// MERGERS  work-items that share the partials of one dimension: 1, 2, 4, 8 or 16

#include "ai/attention.h"
#include "shared/half.h"
#include "shared/sub_group.h"

#define TEAMS (GROUP / HEAD_VECTORS)
#define TILE (TEAMS * UNROLL)
// A partial has an accumulator for each dimension, then its row sum, and then its row maximum.
#define ROW_SUM_AT HEAD_SIZE
#define ROW_MAX_AT (HEAD_SIZE + 1)
#define PARTIAL_SIZE (HEAD_SIZE + 2)
// Teams add up their results in two rounds. In each, an item gives four accumulators and its row sum.
#define GIVEN 5
#define DOTS_SIZE (TILE * (HEAD_VECTORS + 1))

typedef struct {
  float4 dots[DOTS_SIZE > GIVEN* GROUP ? DOTS_SIZE : GIVEN* GROUP];
  float4 scores[TILE];
  float4 partial[PARTIAL_SIZE];
} AttendSpace;

// Merges the teams' results into the group's partial. A team that has seen no token is rescaled by 0.
INLINE void merge_teams(LOCAL float4* partial, const float4* acc, float4 row_sum, float4 row_max,
                        LOCAL float4* scratch) {
  const uint item = get_local_id(0);
  if (item % HEAD_VECTORS == 0) scratch[item / HEAD_VECTORS] = row_max;
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 new_max = row_max;
  FOR(team, TEAMS) new_max = fmax(new_max, scratch[team]);
  const float4 rescale = exp2(row_max - new_max);
  if (item == 0) partial[ROW_MAX_AT] = new_max;

  FOR(round, 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR(d, 4) scratch[item * GIVEN + d] = acc[4 * round + d] * rescale;
    scratch[item * GIVEN + 4] = row_sum * rescale;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < HEAD_VECTORS * GIVEN; i += GROUP) {
      float4 sum = 0;
      FOR(team, TEAMS) sum += scratch[team * HEAD_VECTORS * GIVEN + i];
      if (i % GIVEN < 4) partial[i / GIVEN * 8 + 4 * round + i % GIVEN] = sum;
      if (i == 4 && round == 0) partial[ROW_SUM_AT] = sum;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Attends to a head's keys and values from the token `begin` to `end`, and leaves the partial in `space`.
// `query` has the item's eight dimensions.
INLINE void attend_to_split(const float4* query, const __global uint4* k, const __global uint4* v, uint begin,
                            uint end, LOCAL AttendSpace* space) {
  const uint item = get_local_id(0);
  const uint team = item / HEAD_VECTORS;
  const uint vector = item % HEAD_VECTORS;
  float4 acc[8];
  FOR(d, 8) acc[d] = 0;
  float4 row_max = MASK_VALUE;
  float4 row_sum = 0;

  for (uint first = begin; first < end; first += TILE) {
    uint4 keys[UNROLL];
    uint4 values[UNROLL];
    FOR(u, UNROLL) keys[u] = k[min(first + u * TEAMS + team, end - 1) * HEAD_VECTORS + vector];
    FOR(u, UNROLL) values[u] = v[min(first + u * TEAMS + team, end - 1) * HEAD_VECTORS + vector];
    // S = Q K^T.
    FOR(u, UNROLL) {
      float4 dot_part = 0;
      FOR(d, 8) dot_part += query[d] * half_at(keys[u], d);
      space->dots[(u * TEAMS + team) * (HEAD_VECTORS + 1) + vector] = dot_part;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < TILE) {
      float4 score = 0;
      FOR(i, HEAD_VECTORS) score += space->dots[item * (HEAD_VECTORS + 1) + i];
      space->scores[item] = first + item < end ? score * SOFTMAX_SCALE_LOG2 : SPLAT(float4, MASK_VALUE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Online softmax, and O += P V.
    float4 new_max = row_max;
    FOR(u, UNROLL) new_max = fmax(new_max, space->scores[u * TEAMS + team]);
    const float4 rescale = exp2(row_max - new_max);
    row_max = new_max;
    row_sum *= rescale;
    FOR(d, 8) acc[d] *= rescale;
    FOR(u, UNROLL) {
      const float4 probability = exp2(space->scores[u * TEAMS + team] - new_max);
      row_sum += probability;
      FOR(d, 8) acc[d] += probability * half_at(values[u], d);
    }
  }
  merge_teams(space->partial, acc, row_sum, row_max, space->dots);
}

// The work-group is the split get_group_id(0) of the head get_group_id(1).
INLINE void store_partial(__global float4* partials, const LOCAL AttendSpace* space) {
  partials += (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * PARTIAL_SIZE;
  for (uint i = get_local_id(0); i < PARTIAL_SIZE; i += GROUP) partials[i] = space->partial[i];
}

// The partial result for one dimension.
typedef struct {
  float4 acc;
  float4 row_sum;
  float4 row_max;
} Partial;

INLINE Partial merged(Partial a, Partial b) {
  Partial both;
  both.row_max = fmax(a.row_max, b.row_max);
  const float4 rescale_a = exp2(a.row_max - both.row_max);
  const float4 rescale_b = exp2(b.row_max - both.row_max);
  both.acc = a.acc * rescale_a + b.acc * rescale_b;
  both.row_sum = a.row_sum * rescale_a + b.row_sum * rescale_b;
  return both;
}

// In the second launch a work-group has this many dimensions of the head get_group_id(1).
#define MERGED_DIMENSIONS (GROUP / MERGERS)
INLINE uint merged_dimension(void) {
  return get_group_id(0) * MERGED_DIMENSIONS + get_local_id(0) % MERGED_DIMENSIONS;
}
INLINE bool holds_output(void) {
  return get_local_id(0) < MERGED_DIMENSIONS && merged_dimension() < HEAD_SIZE;
}

// Every item calls this. One that `holds_output` gets that of its `merged_dimension`. `scratch` has GROUP
// elements.
INLINE float4 merge_splits(const __global float4* partials, uint splits, LOCAL Partial* scratch) {
  const uint item = get_local_id(0);
  partials += get_group_id(1) * splits * PARTIAL_SIZE;
  Partial own;
  own.acc = own.row_sum = 0;
  own.row_max = MASK_VALUE;
  for (uint first = item / MERGED_DIMENSIONS; first < splits; first += UNROLL * MERGERS) {
    Partial loaded[UNROLL];
    FOR(u, UNROLL) {
      const __global float4* partial = partials + min(first + u * MERGERS, splits - 1) * PARTIAL_SIZE;
      loaded[u].acc = partial[merged_dimension() % HEAD_SIZE];
      loaded[u].row_sum = partial[ROW_SUM_AT];
      loaded[u].row_max = partial[ROW_MAX_AT];
    }
    FOR(u, UNROLL) {
      if (first + u * MERGERS >= splits) loaded[u].row_max = MASK_VALUE;
      own = merged(own, loaded[u]);
    }
  }

  // A tree, in which an item is read once, after its last write.
  FOR(level, 4) {
    const uint receivers = GROUP >> (level + 1);
    if (receivers < MERGED_DIMENSIONS) break;
    if (item >= receivers && item < 2 * receivers) scratch[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < receivers) own = merged(own, scratch[item + receivers]);
  }
  return own.acc / own.row_sum;
}

INLINE float of_query_head(float4 lanes, uint head) {
  return head == 0 ? lanes.x : head == 1 ? lanes.y : head == 2 ? lanes.z : lanes.w;
}
