// What AMD's WMMA and MFMA share. See panel.h. They get A and B in each other's place, so that a lane's
// accumulators are all in one row of the result, which it shares with the lanes that are 16 apart.
//
// BUILTIN  clang's name for the instruction
//
// The including file defines `Operand`, the built-in's type for A and B, and FRAGMENT_VECTORS.

#include "matrix/own_row.h"
#include "matrix/swizzle.h"

// Loads are 16 bytes wide, so a k-step may take several instructions.
#define K_STEP_MMAS (16 * FRAGMENT_VECTORS / sizeof(Operand))
typedef union {
  uint4 vectors[FRAGMENT_VECTORS];
  Operand operands[K_STEP_MMAS];
} Fragment;
typedef Fragment FragmentA;
typedef Fragment FragmentB;

INLINE uint acc_row(uint lane, uint i) { return lane % 16; }

// The lanes of a row divide its k-step among them, unless each must have all of it.
INLINE Fragment load_row(const LOCAL uint4* rows, uint width, uint step, uint row, uint lane) {
  const uint first = step * (MMA_WORDS / 4) + lane / 16 * FRAGMENT_VECTORS % (MMA_WORDS / 4);
  Fragment fragment;
  FOR(i, FRAGMENT_VECTORS) fragment.vectors[i] = rows[vector_index(width, row, first + i)];
  return fragment;
}

INLINE FragmentA load_a(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return load_row(rows, width, step, lane % 16, lane);
}

// The compiler would move the loads of a copy down to where they are needed.
#if HAS_BUILTIN(__builtin_amdgcn_sched_barrier)
#define COMMIT_COPIES() __builtin_amdgcn_sched_barrier(0)
#endif

// For attention.

INLINE uint shuffle_xor(uint word, uint lane_mask) {
  return __builtin_amdgcn_ds_bpermute(4 * ((uint)get_local_id(0) % LANES ^ lane_mask), word);
}

#define ROW_SHUFFLES (LANES / 32)
INLINE float shuffle_in_row(float value, uint shuffle) {
  return as_float(shuffle_xor(as_uint(value), 16 << shuffle));
}
