// One pass of a stable LSD radix sort, by the byte of the keys that begins at bit `shift`. It is Onesweep
// (Adinets and Merrill, 2022): sort_histograms.cl has counted the digits of all the keys, so a pass reads and
// writes each key once. A work-group
//
// 1. counts the digits of its tile, and publishes the counts;
// 2. sorts the tile in local memory, so that its writes of each digit coalesce;
// 3. finds how many keys with each digit the earlier tiles have, as look_back.h describes;
// 4. scatters the tile.
//
// GROUP   work-items in a group
// ITEMS   keys that an item holds. An odd number avoids bank conflicts
// WINDOW  earlier tiles whose counts of a digit an item reads together
// POLLS   how often an item finds a count not ready, before the group falls back
// VALUES  1 if a value moves with each key

#define DESCRIPTOR_WORDS DIGITS
#include "irregular/digits.h"
#include "irregular/look_back.h"
#include "irregular/tile_sort.h"
#include "shared/sub_group.h"

#define TILE (GROUP * ITEMS)  // Below 2^16.

INLINE uint index_in_tile(uint k) { return k * GROUP + (uint)get_local_id(0); }

// The last tile is filled up with the largest key, which stays at its end.
INLINE void load_tile(uint* held, const __global uint* words, uint size) {
  const __global uint* own = words + get_local_id(0);
  if (size == TILE) {
    FOR(k, ITEMS) held[k] = own[k * GROUP];
  } else {
    FOR(k, ITEMS) held[k] = index_in_tile(k) < size ? own[k * GROUP] : 0xFFFFFFFF;
  }
}

// For another group's tile, which is a whole one.
INLINE void count_tile(LOCAL uint* counts, const __global uint* keys, uint shift) {
#pragma unroll 4
  for (uint k = 0; k < ITEMS; ++k) count_digit(counts, keys[index_in_tile(k)], shift);
}

// An item looks after neighbouring digits.
#define OWN_DIGITS ((DIGITS + GROUP - 1) / GROUP)
#define FOR_OWN_DIGITS(i, digit)                         \
  for (uint i = 0, digit = get_local_id(0) * OWN_DIGITS; \
       i < OWN_DIGITS && (DIGITS % GROUP == 0 || digit < DIGITS); ++i, ++digit)

// The look-back for one digit.
typedef struct {
  uint tiles_left;
  uint prefix;  // The keys with the digit, from the tile `tiles_left` to the group's own.
  uint offset;  // The digit's start in the output, less its end in the sorted tile.
} LookBack;

// Publishes the tile's counts. A digit's keys begin after all those with a lower one, both in the output and
// in the sorted tile, so one scan gives the difference.
INLINE void begin_look_back(LookBack* own, __global uint* descriptors, const __global uint* histogram,
                            const LOCAL uint* counts, uint tile, LOCAL ScanSpace* space) {
  uint in_other_tiles = 0;
  FOR_OWN_DIGITS(i, digit) {
    publish(descriptors + tile * DIGITS + digit, first_status(tile), counts[digit]);
    own[i].tiles_left = tile;
    own[i].prefix = counts[digit];
    own[i].offset = in_other_tiles - counts[digit];
    in_other_tiles += histogram[digit] + histogram[ALL_BINS + digit] - counts[digit];
  }
  const uint before = group_scan(in_other_tiles, space).before;
  FOR_OWN_DIGITS(i, digit) own[i].offset += before;
}

// Goes back until it has found a prefix, or has waited long enough. `words` has the digit's word of tile 0.
INLINE LookBack walk_back(LookBack own, __global uint* words) {
#pragma unroll 1
  for (uint polls = 0; own.tiles_left > 0 && polls < POLLS;) {
    uint window[WINDOW];
    FOR(j, WINDOW) window[j] = peek(words + max((int)(own.tiles_left - 1 - j), 0) * DIGITS);
    polls += window[0] == NOT_READY;
    bool goes_on = true;
    FOR(j, WINDOW) {
      const uint word = goes_on ? window[j] : NOT_READY;
      goes_on = status_of(word) == AGGREGATE;
      own.prefix += value_of(word);
      own.tiles_left = word >= PREFIX ? 0 : own.tiles_left - goes_on;
    }
  }
  return own;
}

// Finds for each digit where the tile's keys go in the output, less where they lie in the sorted tile. If any
// digit is held up, the group counts the nearest tile that is missing, and the next round takes those counts.
// The loop ends with a barrier, since PoCL cannot compile a branch there.
INLINE void look_back(LOCAL uint* offsets, LookBack* own, __global uint* descriptors,
                      const __global uint* keys, uint tile, uint shift, LOCAL uint* counts,
                      LOCAL uint* most_tiles_left) {
  uint tiles_left = 0;
  do {
    FOR_OWN_DIGITS(i, digit) {
      if (tiles_left > 0 && own[i].tiles_left == tiles_left) {
        const uint missing = --own[i].tiles_left;
        publish(descriptors + missing * DIGITS + digit, first_status(missing), counts[digit]);
        own[i].prefix += counts[digit];
      }
      own[i] = walk_back(own[i], descriptors + digit);
      if (own[i].tiles_left == 0) publish(descriptors + tile * DIGITS + digit, PREFIX, own[i].prefix);
      offsets[digit] = own[i].offset + own[i].prefix;
      counts[digit] = 0;
    }
    if (get_local_id(0) == 0) *most_tiles_left = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_OWN_DIGITS(i, digit)
      if (own[i].tiles_left > 0) atomic_max(most_tiles_left, own[i].tiles_left);
    barrier(CLK_LOCAL_MEM_FENCE);
    tiles_left = *most_tiles_left;
    if (tiles_left > 0) count_tile(counts, keys + (tiles_left - 1) * TILE, shift);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (tiles_left > 0);
}

// With values, a tile of pairs would be half as long, and so would the runs that it writes. What is sorted is
// then a tag for each pair: its digit, above its index in the tile. The keys wait in registers.
#define TAG_SHIFT 16

INLINE uint tag_of(uint key, uint index, uint shift) { return digit_of(key, shift) << TAG_SHIFT | index; }

// Writes the item's k-th word of the sorted tile. It stays within the array even if a faulty driver has left
// nonsense in the counts.
INLINE void scatter_word(__global uint* to, const LOCAL uint* entries, const uint* tags,
                         const LOCAL uint* offsets, uint k, bool is_in_tile, uint shift, uint n) {
  const uint word = entries[VALUES ? tags[k] % (1 << TAG_SHIFT) : index_in_tile(k)];
  const uint digit = VALUES ? tags[k] >> TAG_SHIFT : digit_of(word, shift);
  const uint index = min(offsets[digit] + index_in_tile(k), n - 1);
  if (is_in_tile) to[index] = word;
}

INLINE void scatter(__global uint* to, const LOCAL uint* entries, const uint* tags, const LOCAL uint* offsets,
                    uint size, uint shift, uint n) {
  if (size == TILE) {
    FOR(k, ITEMS) scatter_word(to, entries, tags, offsets, k, true, shift, n);
  } else {
    FOR(k, ITEMS) scatter_word(to, entries, tags, offsets, k, index_in_tile(k) < size, shift, n);
  }
}

// Without VALUES, `to_values` and `values` are not used.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void sweep(__global uint* restrict to_keys, __global uint* restrict to_values,
               const __global uint* restrict keys, const __global uint* restrict values,
               const __global uint* restrict histograms, __global uint* state, uint n, uint shift) {
  __local uint entries[TILE];
  __local uint counters[COUNTER_ROWS * GROUP];
  __local uint counts[DIGITS];
  __local uint offsets[DIGITS];
  __local ScanSpace space;
  __local uint broadcast;
  FOR_OWN_DIGITS(i, digit) counts[digit] = 0;
  const uint ticket = draw_ticket(state, &broadcast);
  const uint tile = tile_of(ticket);
  const uint size = min(n - tile * TILE, (uint)TILE);
  __global uint* descriptors = descriptors_in(state, buffer_of(ticket));

  uint held[ITEMS];
  load_tile(held, keys + tile * TILE, size);
  clear_for_next_launch(state, ticket);
  FOR(k, ITEMS) count_digit(counts, held[k], shift);
  FOR(k, ITEMS) entries[index_in_tile(k)] = VALUES ? tag_of(held[k], index_in_tile(k), shift) : held[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  LookBack own[OWN_DIGITS];
  begin_look_back(own, descriptors, histograms + shift / 8 * DIGITS, counts, tile, &space);

  sort_tile(entries, VALUES ? TAG_SHIFT : shift, counters, &space);

  uint tags[ITEMS];
#if VALUES
  // An item swaps its own entries, so this needs no barrier. The values arrive during the look-back.
  FOR(k, ITEMS) {
    tags[k] = entries[index_in_tile(k)];
    entries[index_in_tile(k)] = held[k];
  }
  load_tile(held, values + tile * TILE, size);
#endif
  look_back(offsets, own, descriptors, keys, tile, shift, counts, &broadcast);

  scatter(to_keys, entries, tags, offsets, size, shift, n);
#if VALUES
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR(k, ITEMS) entries[index_in_tile(k)] = held[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  scatter(to_values, entries, tags, offsets, size, shift, n);
#endif
}
