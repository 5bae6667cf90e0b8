// NVIDIA's mma.sync, from Turing on: a warp multiplies 16 x 16 rows of 32 bytes, in two instructions, or in
// fp64 16 x 8 rows. See panel.h.

#include "matrix/ptx.h"
#include "matrix/quad.h"
#include "matrix/swizzle.h"

#define ACC_RUN 2
INLINE uint acc_row(uint lane, uint i) { return lane / 4 + acc_own_row(i) * 8; }
INLINE uint acc_column(uint lane, uint i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; }

#ifdef FP64

typedef double2 FragmentA;  // One element each of two rows that are 8 apart.
typedef double FragmentB;

// A k-step takes a vector from each half of a row, which has no bank conflicts.
INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  const uint vector = lane / 2 % 2 * (width / 2) + step;
  return ((const LOCAL double*)(rows + vector_index(width, lane / 4, vector)))[lane % 2];
}
INLINE FragmentA load_a(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  FragmentA a;
  a.x = load_b(rows, width, step, lane);
  a.y = load_b(rows + 8 * width, width, step, lane);
  return a;
}

INLINE void mma(ACC* acc, FragmentA a, FragmentB b) { mma_16x8(acc, a, b); }

#else

// Each word is a lane's part of 8 rows of 16 bytes. A has those of rows 0 to 7 and 8 to 15 in turn, and B
// has both of rows 0 to 7 first.
typedef struct {
  uint words[4];
} Fragment;
typedef Fragment FragmentA;
typedef Fragment FragmentB;

// The swizzle repeats after four k-steps, so later ones need no address of their own.
INLINE const LOCAL uint4* half_of_step(const LOCAL uint4* rows, uint width, uint row, uint step, uint part) {
  return rows + vector_index(width, row, step % 4 * 2 + part) + step / 4 * 8;
}

INLINE FragmentA load_a(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  FragmentA a;
  ldmatrix(a.words, half_of_step(rows, width, lane % 16, step, lane / 16));
  return a;
}
INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  FragmentB b;
  ldmatrix(b.words, half_of_step(rows, width, lane / 16 * 8 + lane % 8, step, lane / 8 % 2));
  return b;
}

INLINE void mma(ACC* acc, FragmentA a, FragmentB b) {
  FOR(j, 2) mma_16x8(acc + 4 * j, a.words, b.words + 2 * j);
}

// For attention.

#define LOADS_TRANSPOSED
INLINE FragmentB load_b_transposed(const LOCAL uint4* rows, uint width, uint j, uint lane) {
  FragmentB b;
  ldmatrix_transposed(b.words, half_of_step(rows, width, lane % 16, j, lane / 16));
  return b;
}

INLINE FragmentA fragment_of_pairs(const uint* pairs) {
  FragmentA a;
  FOR(i, 4) a.words[i] = pairs[i];
  return a;
}

#endif
