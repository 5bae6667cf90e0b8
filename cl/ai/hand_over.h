// Merges a few partials of decode.h within the launch that makes them, since a second launch would be half of
// a short sequence's time. The last of a head's work-groups to finish does it. OpenCL orders nothing between
// groups but atomics on one word, so the partials pass through atomic words, in which 0 means not ready.
// After a bounded number of polls the last group falls back, and computes a missing partial itself.
//
// SPLITS  of the cache, at most GROUP / 8
// POLLS   how often an item finds a word not ready, before the group falls back

#include "shared/tickets.h"

#define PARTIAL_WORDS (4 * PARTIAL_SIZE)
#define BUFFER_WORDS (SPLITS * PARTIAL_WORDS)
#define OUTPUT_WORDS (4 * HEAD_SIZE)
#define OWN_WORDS ((OUTPUT_WORDS + GROUP - 1) / GROUP)
#define NOT_READY 0u

typedef struct {
  float statistics[8 * SPLITS];  // For each split, four row sums and four row maxima.
  uint ticket;
  uint missing;  // A split that is not ready, counted from 1.
} HandOver;

// Only one NaN changes on the way.
INLINE void publish(__global uint* word, float value) { atomic_xchg(word, max(~as_uint(value), 1u)); }
INLINE float value_of(uint word) { return as_float(~word); }

// OpenCL 1.2 has no atomic load.
INLINE uint peek(__global uint* words, uint split, uint* missing) {
  const uint word = atomic_or(words + (size_t)split * PARTIAL_WORDS, 0u);
  if (word == NOT_READY) *missing = split + 1;
  return word;
}

// An item takes every GROUP-th accumulator, so they all belong to one query head. Only the last group's do
// anything; PoCL cannot compile a branch around the barrier.
INLINE void merge_published(LOCAL float* merged, __global uint* partials, bool is_last,
                            LOCAL HandOver* handed) {
  const uint item = get_local_id(0);
  uint words[SPLITS][OWN_WORDS];
  if (is_last) {
    uint missing;
    uint polls = 0;
    do {
      missing = 0;
      const uint statistic =
          item < 8 * SPLITS ? peek(partials + OUTPUT_WORDS + item % 8, item / 8, &missing) : 0;
      FOR(s, SPLITS)
        FOR(w, OWN_WORDS) words[s][w] = peek(partials + (w * GROUP + item) % OUTPUT_WORDS, s, &missing);
      if (item < 8 * SPLITS) handed->statistics[item] = value_of(statistic);
    } while (missing > 0 && ++polls < POLLS);
    if (missing > 0) atomic_max(&handed->missing, missing);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_last) {
    const LOCAL float* sums = handed->statistics + item % 4;
    const LOCAL float* maxima = sums + 4;
    float row_max = MASK_VALUE;
    FOR(s, SPLITS) row_max = fmax(row_max, maxima[8 * s]);
    float row_sum = 0;
    float acc[OWN_WORDS];
    FOR(w, OWN_WORDS) acc[w] = 0;
    FOR(s, SPLITS) {
      const float rescale = exp2(maxima[8 * s] - row_max);
      row_sum += rescale * sums[8 * s];
      FOR(w, OWN_WORDS) acc[w] += rescale * value_of(words[s][w]);
    }
    FOR(w, OWN_WORDS)
      if (w * GROUP + item < OUTPUT_WORDS) merged[w * GROUP + item] = acc[w];
    if (item < 4) merged[4 * ROW_SUM_AT + item] = row_sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Every item calls this, with a split's partial. The last group then has the sum of them all in its place,
// unless one is `missing`. `state` has the head's counter of tickets and, from the next cache line on, two
// buffers of partials.
INLINE void hand_over(LOCAL float* partial, uint split, bool is_fallback, __global uint* state,
                      LOCAL HandOver* handed) {
  const uint item = get_local_id(0);
  if (item == 0 && !is_fallback) handed->ticket = next_ticket(state);
  if (item == 0) handed->missing = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint ticket = handed->ticket;
  __global uint* partials = state + 32 + buffer_of(ticket) * BUFFER_WORDS;
  __global uint* for_next_launch = state + 32 + (1 - buffer_of(ticket)) * BUFFER_WORDS;
  for (uint i = item; i < PARTIAL_WORDS; i += GROUP) {
    publish(partials + split * PARTIAL_WORDS + i, partial[i]);
    if (!is_fallback) for_next_launch[split * PARTIAL_WORDS + i] = NOT_READY;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  merge_published(partial, partials, tile_of(ticket) == SPLITS - 1, handed);
}
