// A stable radix sort of a tile in local memory, by one byte of its entries. It needs no sub-groups.
//
// ATOMICS  1 if an item updates its own counters with atomics. No other item touches them, but a GPU does
//          that in one instruction, where it would have to wait between a load and a store

#include "shared/group_scan.h"

// A tile is sorted four bits, a nibble, at a time. Every item has a counter of 16 bits for each value of the
// nibble, in its own column of words: row r has the value r in its lower halves, and r + 8 in its upper ones.
// A ninth row of zeros makes each item's segment of the scan odd, and so free of bank conflicts.
#define COUNTER_ROWS 9

// Adds 1 to the item's counter for the key's nibble, and returns what it was before.
INLINE uint count_nibble(LOCAL uint* counters, uint key, uint shift) {
  const uint nibble = key >> shift;
  LOCAL uint* word = counters + get_local_id(0) + (nibble & 7) * GROUP;
  const uint low_bit = (nibble & 8) * 2;
#if ATOMICS
  const uint before = atomic_add(word, 1u << low_bit);
#else
  const uint before = *word;
  *word = before + (1u << low_bit);
#endif
  return before >> low_bit & 0xFFFF;
}

// Turns each count into the number of keys that have a lower nibble, or the same one in an earlier item.
INLINE void scan_counters(LOCAL uint* counters, LOCAL ScanSpace* space) {
  LOCAL uint* segment = counters + get_local_id(0) * COUNTER_ROWS;
  uint counts[COUNTER_ROWS];
  uint sum = 0;
  FOR(i, COUNTER_ROWS) sum += counts[i] = segment[i];
  const Scanned scanned = group_scan(sum, space);
  uint running = scanned.before + (scanned.total << 16);  // The upper halves follow all the lower ones.
  FOR(i, COUNTER_ROWS) {
    segment[i] = running;
    running += counts[i];
  }
}

INLINE void count_own_keys(LOCAL uint* counters, const LOCAL uint* own, uint shift) {
  FOR(row, COUNTER_ROWS) counters[row * GROUP + get_local_id(0)] = 0;
  uint keys[ITEMS];
  FOR(k, ITEMS) keys[k] = own[k];
  FOR(k, ITEMS) count_nibble(counters, keys[k], shift);
}

// An item counts ITEMS neighbouring entries. After the scan, counting them again gives their ranks, and
// keeps their order. It reads them twice, since holding them through the scan would halve the occupancy.
INLINE void sort_by_nibble(LOCAL uint* entries, uint shift, LOCAL uint* counters, LOCAL ScanSpace* space) {
  const LOCAL uint* own = entries + get_local_id(0) * ITEMS;
  count_own_keys(counters, own, shift);
  barrier(CLK_LOCAL_MEM_FENCE);
  scan_counters(counters, space);
  uint held[ITEMS];
  FOR(k, ITEMS) held[k] = own[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint ranks[ITEMS];
  FOR(k, ITEMS) ranks[k] = count_nibble(counters, held[k], shift);
  FOR(k, ITEMS) entries[ranks[k]] = held[k];
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Sorts by the byte that begins at bit `shift`. The caller's barrier has completed `entries`.
INLINE void sort_tile(LOCAL uint* entries, uint shift, LOCAL uint* counters, LOCAL ScanSpace* space) {
#pragma unroll 1
  for (uint bit = shift; bit < shift + 8; bit += 4) sort_by_nibble(entries, bit, counters, space);
}
