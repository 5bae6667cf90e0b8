// What the scan and the sort share of decoupled look-back with decoupled fallback (Smith, Levien and Owens,
// SPAA 2025). Each work-group takes a tile, and publishes in the tile's descriptor first its aggregate and
// later its inclusive prefix. It finds that prefix by adding up the aggregates before it, back to the nearest
// published prefix. OpenCL does not promise that another group makes progress, so after a bounded number of
// polls a group falls back, and computes the missing aggregate itself.
//
// DESCRIPTOR_WORDS  of a tile. OpenCL orders nothing between words, so each has a status beside its value

#include "shared/tickets.h"

// A later status is a larger number, so a late fallback cannot overwrite a prefix.
#define NOT_READY 0u
#define AGGREGATE 0x40000000u  // Above a value of 30 bits.
#define PREFIX 0x80000000u     // Above a value of 31 bits.

INLINE uint status_of(uint word) { return word >= PREFIX ? PREFIX : word & AGGREGATE; }
INLINE uint value_of(uint word) { return word - status_of(word); }
// The first tile's aggregate is its prefix too.
INLINE uint first_status(uint tile) { return tile == 0 ? PREFIX : AGGREGATE; }

INLINE void publish(__global uint* word, uint status, uint value) { atomic_max(word, status | value); }
// OpenCL 1.2 has no atomic load.
INLINE uint peek(__global uint* word) { return atomic_or(word, 0u); }

// `state` has the counter of tickets and, from the next cache line on, the two buffers of descriptors.
INLINE __global uint* descriptors_in(__global uint* state, uint buffer) {
  return state + 32 + (size_t)buffer * tile_count() * DESCRIPTOR_WORDS;
}

// Clears this group's share of the other buffer.
INLINE void clear_for_next_launch(__global uint* state, uint ticket) {
  __global uint* share = descriptors_in(state, 1 - buffer_of(ticket)) + tile_of(ticket) * DESCRIPTOR_WORDS;
  for (uint i = get_local_id(0); i < DESCRIPTOR_WORDS; i += GROUP) share[i] = NOT_READY;
}
