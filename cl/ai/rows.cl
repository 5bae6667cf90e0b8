// Softmax or RMSNorm of rows of halves. A team of work-items takes a row in steps, and gathers its
// statistics. Then it writes the results from the last step backward: that step is still in registers, and
// the one before is the likeliest to be in a cache. The online softmax (Milakov and Gimelshein, 2018) finds
// the row maximum and the row sum in the same pass.
//
// Rows that are too few to fill the device are split among several teams. `gather` then stores each split's
// statistics in a launch of its own.
//
// SOFTMAX  1, or 0 for RMSNorm
// GROUP    work-items in a group
// TEAM     work-items for a row or a split, a divisor of GROUP
// UNROLL   vectors of 8 halves that an item takes in a step
// SPLITS   of a row, at most TEAM

#pragma OPENCL FP_CONTRACT ON
#define DENORMALS_AS_ZERO

#include "ai/rms_norm.h"
#include "shared/half.h"

// A reduction over a team has two levels, with this many partial results in between.
#define PARTIALS (TEAM < 8 ? TEAM : TEAM <= 128 ? 8 : TEAM <= 512 ? 16 : 32)
#define SCRATCH_SIZE (GROUP + GROUP / TEAM * PARTIALS)

// For softmax, a sum of exponentials that is relative to `max`. For RMSNorm, a sum of squares.
typedef struct {
  float max;
  float sum;
} Statistics;

INLINE float combined(float a, float b, bool is_max) { return is_max ? fmax(a, b) : a + b; }

// Gives every item the largest of its team's values, or their sum.
INLINE float team_reduce(float value, bool is_max, LOCAL float* scratch) {
  const uint item = get_local_id(0);
  const uint member = item % TEAM;
  LOCAL float* partials = scratch + GROUP + item / TEAM * PARTIALS;
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < PARTIALS) {
    FOR(i, (TEAM - 1) / PARTIALS) {
      if (TEAM % PARTIALS == 0 || member + (i + 1) * PARTIALS < TEAM)
        value = combined(value, scratch[item + (i + 1) * PARTIALS], is_max);
    }
    partials[member] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  value = partials[0];
  FOR(i, PARTIALS - 1) value = combined(value, partials[i + 1], is_max);
  return value;
}

#if SOFTMAX
// Two halves with the lowest finite value.
#define PADDING 0xFBFFFBFFu

INLINE float exponential(float x, float max) { return exp2((x - max) * 1.44269504f); }

INLINE Statistics with_step(Statistics seen, const uint4* loaded) {
  Statistics next = seen;
  FOR(i, 8 * UNROLL) next.max = fmax(next.max, half_at(loaded[i / 8], i % 8));
  next.sum *= exponential(seen.max, next.max);
  FOR(i, 8 * UNROLL) next.sum += exponential(half_at(loaded[i / 8], i % 8), next.max);
  return next;
}

INLINE Statistics of_team(Statistics own, LOCAL float* scratch) {
  Statistics team;
  team.max = team_reduce(own.max, true, scratch);
  team.sum = team_reduce(own.sum * exponential(own.max, team.max), false, scratch);
  return team;
}
#else
#define PADDING 0u

INLINE Statistics with_step(Statistics seen, const uint4* loaded) {
  float squares = 0;
  FOR(i, 8 * UNROLL) squares += half_at(loaded[i / 8], i % 8) * half_at(loaded[i / 8], i % 8);
  seen.sum += squares;
  return seen;
}

INLINE Statistics of_team(Statistics own, LOCAL float* scratch) {
  own.sum = team_reduce(own.sum, false, scratch);
  return own;
}
#endif

INLINE Statistics of_nothing(void) {
  Statistics none;
  none.max = from_half(PADDING >> 16);
  none.sum = 0;
  return none;
}

// A team beyond the last row works on that row, and stores nothing.
INLINE uint row_of_team(void) { return get_group_id(0) * (GROUP / TEAM) + get_local_id(0) / TEAM; }

// Where the item's vector `u` of a step lies in the row. A split has `steps` steps.
INLINE uint vector_at(uint step, uint u, uint steps) {
  return (((uint)get_group_id(1) * steps + step) * UNROLL + u) * TEAM + get_local_id(0) % TEAM;
}

INLINE void load_step(uint4* loaded, const __global uint4* row, uint vectors, uint step, uint steps) {
  FOR(u, UNROLL) {
    loaded[u] = PADDING;
    if (vector_at(step, u, steps) < vectors) loaded[u] = row[vector_at(step, u, steps)];
  }
}

// Leaves the last step in `loaded`.
INLINE Statistics of_steps(uint4* loaded, const __global uint4* row, uint vectors, uint steps) {
  Statistics own = of_nothing();
  uint step = 0;
  do {
    load_step(loaded, row, vectors, step, steps);
    own = with_step(own, loaded);
  } while (++step < steps);
  return own;
}

__kernel GROUP_SIZE(GROUP, 1) void gather(__global Statistics* restrict of_splits,
                                          const __global uint4* restrict x, uint rows, uint columns,
                                          uint steps) {
  __local float scratch[SCRATCH_SIZE];
  const uint vectors = (columns + 7) / 8;
  const size_t row = min(row_of_team(), rows - 1);
  uint4 loaded[UNROLL];
  const Statistics split = of_team(of_steps(loaded, x + row * vectors, vectors, steps), scratch);
  if (row_of_team() < rows && get_local_id(0) % TEAM == 0) of_splits[row * SPLITS + get_group_id(1)] = split;
}

// Softmax reads no `gains`, and a row in one piece no `of_splits`.
__kernel GROUP_SIZE(GROUP, 1) void normalise(__global uint4* restrict y, const __global uint4* restrict x,
                                             const __global uint4* restrict gains,
                                             const __global Statistics* restrict of_splits, uint rows,
                                             uint columns, uint steps, float epsilon) {
  __local float scratch[SCRATCH_SIZE];
  const uint vectors = (columns + 7) / 8;
  const size_t row = min(row_of_team(), rows - 1);
  x += row * vectors;
  y += row * vectors;
  uint4 loaded[UNROLL];

  Statistics own = of_nothing();
  if (SPLITS == 1) {
    own = of_steps(loaded, x, vectors, steps);
  } else {
    load_step(loaded, x, vectors, steps - 1, steps);
    if (get_local_id(0) % TEAM < SPLITS) own = of_splits[row * SPLITS + get_local_id(0) % TEAM];
  }
  const Statistics whole = of_team(own, scratch);
  const float scale = SOFTMAX ? 1 / whole.sum : rms_scale(whole.sum, columns, epsilon);

  for (uint step = steps - 1; row_of_team() < rows; --step) {
    FOR(u, UNROLL) {
      const uint at = vector_at(step, u, steps);
      float results[8];
#if SOFTMAX
      FOR(i, 8) results[i] = exponential(half_at(loaded[u], i), whole.max) * scale;
#else
      const uint4 gain = gains[min(at, vectors - 1)];
      FOR(i, 8) results[i] = half_at(loaded[u], i) * scale * half_at(gain, i);
#endif
      if (at < vectors) y[at] = eight_halves(results);
    }
    if (step == 0) break;
    load_step(loaded, x, vectors, step - 1, steps);
  }
}
