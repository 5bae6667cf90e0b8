// The exclusive prefix sum of an array of words, which wraps at 2^32, in a single pass: a chained scan with
// decoupled look-back and decoupled fallback. See look_back.h.
//
// GROUP   work-items in a group
// UNROLL  quads, of four words, that an item loads from its group's tile. An odd number avoids bank conflicts
// WINDOW  earlier tiles that a group looks at together, one for each of its first items
// POLLS   how often an item reads a descriptor that is not ready, before the group falls back

#define DESCRIPTOR_WORDS 2
#include "irregular/look_back.h"
#include "shared/group_scan.h"

#define TILE_QUADS (GROUP * UNROLL)

// Words past the end read as 0. In a whole tile nothing is tested, so that all its loads are in flight
// together.
INLINE void load_tile(uint4* quads, const __global uint* words, uint tile, uint n) {
  const uint first = tile * TILE_QUADS + (uint)get_local_id(0);
  if ((tile + 1) * TILE_QUADS <= n / 4) {
    const __global uint4* own = (const __global uint4*)words + first;
    FOR(k, UNROLL) quads[k] = own[k * GROUP];
  } else {
    FOR(k, UNROLL) {
      const uint at = 4 * (first + k * GROUP);
      LANES_OF(uint, 4) quad;
      FOR(i, 4) quad.lane[i] = at + i < n ? words[at + i] : 0;
      quads[k] = quad.all;
    }
  }
}

INLINE void store_quad(__global uint* words, uint index, uint4 quad, uint n) {
  const uint at = 4 * index;
  if (at + 3 < n) {
    ((__global uint4*)words)[index] = quad;
  } else {
    if (at < n) words[at] = quad.x;
    if (at + 1 < n) words[at + 1] = quad.y;
    if (at + 2 < n) words[at + 2] = quad.z;
  }
}

INLINE uint sum_of_quad(uint4 quad) { return quad.x + quad.y + quad.z + quad.w; }

INLINE uint4 scan_of_quad(uint4 quad, uint start) {
  uint4 sums = SPLAT(uint4, start);
  sums.y = sums.x + quad.x;
  sums.z = sums.y + quad.y;
  sums.w = sums.z + quad.z;
  return sums;
}

// Scans a word for each quad of the tile, in place, and returns their sum. An item takes UNROLL neighbours.
INLINE uint scan_quad_sums(LOCAL uint* quad_sums, LOCAL ScanSpace* space) {
  LOCAL uint* own = quad_sums + get_local_id(0) * UNROLL;
  uint sum = 0;
  FOR(k, UNROLL) sum += own[k];
  const Scanned scanned = group_scan(sum, space);
  uint running = scanned.before;
  FOR(k, UNROLL) {
    const uint quad_sum = own[k];
    own[k] = running;
    running += quad_sum;
  }
  return scanned.total;
}

// A sum leaves no room for a status, so each half of it has a word. All the lower halves come first.
INLINE void publish_sum(__global uint* descriptors, uint tile, uint status, uint sum) {
  publish(descriptors + tile, status, sum & 0xFFFF);
  publish(descriptors + tile_count() + tile, status, sum >> 16);
}

typedef struct {
  uint status, sum;
} Descriptor;

// Halves that differ in their status are being replaced, and do not belong together.
INLINE Descriptor poll(__global uint* descriptors, uint tile) {
  Descriptor found;
  found.status = NOT_READY;
  found.sum = 0;
#pragma unroll 1
  for (uint polls = 0; polls < POLLS && found.status == NOT_READY; ++polls) {
    const uint low = peek(descriptors + tile);
    const uint high = peek(descriptors + tile_count() + tile);
    if (status_of(low) == status_of(high)) {
      found.status = status_of(low);
      found.sum = high << 16 | value_of(low);
    }
  }
  return found;
}

// This item's share of the aggregate of another group's tile, which is a whole one.
INLINE uint share_of_aggregate(const __global uint* words, uint tile) {
  const __global uint4* own = (const __global uint4*)words + tile * TILE_QUADS + get_local_id(0);
  uint sum = 0;
#pragma unroll 1
  for (uint k = 0; k < UNROLL; ++k) sum += sum_of_quad(own[k * GROUP]);
  return sum;
}

typedef struct {
  uint prefix;    // What has been added up so far.
  uint fallback;  // The aggregate of a tile that was not ready.
  // Twice the first item whose tile has no AGGREGATE, plus 1 if it has a PREFIX; else twice WINDOW.
  uint stop;
} LookBack;

// Returns the sum of all the tiles before `tile`. `shared` begins with sums of 0. A round publishes the last
// round's fallback, since PoCL cannot compile a branch at the end of a loop with barriers.
INLINE uint look_back(__global uint* descriptors, const __global uint* words, uint tile,
                      LOCAL LookBack* shared) {
  const uint item = get_local_id(0);
  uint tiles_left = tile;
  bool falls_back = false;
  do {
    if (falls_back && item == 0) {
      publish_sum(descriptors, tiles_left, first_status(tiles_left), shared->fallback);
      shared->fallback = 0;
    }
    Descriptor found;
    found.status = AGGREGATE;
    found.sum = 0;
    if (item < min(tiles_left, (uint)WINDOW)) found = poll(descriptors, tiles_left - 1 - item);
    if (item == 0) shared->stop = 2 * WINDOW;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (found.status != AGGREGATE) atomic_min(&shared->stop, 2 * item + (found.status == PREFIX));
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint stop = shared->stop / 2;
    const bool has_prefix = shared->stop % 2 == 1;
    falls_back = !has_prefix && stop < WINDOW;
    if (item <= stop) atomic_add(&shared->prefix, found.sum);
    tiles_left -= has_prefix ? tiles_left : min(stop + falls_back, tiles_left);
    if (falls_back) {
      const uint share = share_of_aggregate(words, tiles_left);
      atomic_add(&shared->prefix, share);
      atomic_add(&shared->fallback, share);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (tiles_left > 0);
  return shared->prefix;
}

__kernel GROUP_SIZE(GROUP, 1) void scan(__global uint* restrict sums, const __global uint* restrict words,
                                        __global uint* state, uint n) {
  __local uint quad_sums[TILE_QUADS];
  __local ScanSpace space;
  __local LookBack shared;
  __local uint shared_ticket;
  const uint item = get_local_id(0);
  if (item == 0) shared.prefix = shared.fallback = 0;
  const uint ticket = draw_ticket(state, &shared_ticket);
  const uint tile = tile_of(ticket);
  __global uint* descriptors = descriptors_in(state, buffer_of(ticket));

  uint4 quads[UNROLL];
  load_tile(quads, words, tile, n);
  FOR(k, UNROLL) quad_sums[k * GROUP + item] = sum_of_quad(quads[k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint aggregate = scan_quad_sums(quad_sums, &space);

  if (item == 0) publish_sum(descriptors, tile, first_status(tile), aggregate);
  const uint prefix = look_back(descriptors, words, tile, &shared);  // Its barriers complete `quad_sums` too.
  if (item == 0) publish_sum(descriptors, tile, PREFIX, prefix + aggregate);

  FOR(k, UNROLL) {
    const uint quad = k * GROUP + item;
    store_quad(sums, tile * TILE_QUADS + quad, scan_of_quad(quads[k], prefix + quad_sums[quad]), n);
  }
  clear_for_next_launch(state, ticket);
}
