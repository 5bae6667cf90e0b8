// Plain OpenCL C in the form of a matrix instruction (see panel.h): register blocking by outer products. In a
// k-step each work-item multiplies a vector of 16 bytes from a column of A with one from a column of B. The
// LANES items of a sub-group make a square.
//
// Tiles are transposed on their way to local memory, and narrow operands become floats there, once for the
// whole work-group.
//
// WIDENING  an element's size in local memory, over that in global memory

#pragma OPENCL FP_CONTRACT ON

#include "shared/half.h"

#ifdef FP64
#define SIDE 2
#else
#define SIDE 4
#endif
typedef VECTOR(ACC, SIDE) Fragment;
typedef Fragment FragmentA;
typedef Fragment FragmentB;

// A tile is divided into blocks of MMA_M rows, each of which has one k-step after another.
#define ROW_PADDING 0
#define LAYOUT_ROWS MMA_M

// The `i`th k-step of a vector in global memory.
INLINE ACC element(uint4 vector, uint i) {
#if defined(FP16)
  return half_at(vector, i);
#elif defined(BF16)
  return as_float(word_at(vector, i / 2) >> i % 2 * 16 << 16);
#elif defined(FP8)
  // The same bits, moved into a half, have an exponent that is smaller by 8.
  const uint bits = word_at(vector, i / 4) >> i % 4 * 8;
  return 256 * from_half((ushort)((bits & 0x80) << 8 | (bits & 0x7F) << 7));
#elif defined(TF32)
  return as_float(word_at(vector, i));
#else
  return as_double((ulong)word_at(vector, 2 * i + 1) << 32 | word_at(vector, 2 * i));
#endif
}

#define OWN_STORES
INLINE void store_vector(LOCAL uint4* rows, uint width, uint row, uint vector, uint4 value) {
  LOCAL ACC* block = (LOCAL ACC*)(rows + row / MMA_M * MMA_M * K_VECTORS);
  LOCAL ACC* first = block + vector * WIDENING * SIDE * MMA_M + row % MMA_M;
  FOR(i, WIDENING * SIDE) first[i * MMA_M] = element(value, i);
}

// The lanes are in Z-order. Pairs of them then read the same values of both A and B, which local memory
// broadcasts.
INLINE uint acc_row(uint lane, uint i) { return (lane / 2 % 2 + lane / 8 * 2) * SIDE + i / SIDE; }
INLINE uint acc_column(uint lane, uint i) { return (lane % 2 + lane / 4 % 2 * 2) * SIDE + i % SIDE; }
// Vector stores would tie the accumulators to registers whose banks clash with the fragments'.
#define ACC_RUN 1

INLINE FragmentA load_a(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return ((const LOCAL Fragment*)rows + acc_row(lane, 0) / SIDE)[(size_t)step * (MMA_M / SIDE)];
}
INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return ((const LOCAL Fragment*)rows + acc_column(lane, 0) / SIDE)[(size_t)step * (MMA_M / SIDE)];
}

INLINE ACC lane_at(Fragment fragment, uint i) {
#if SIDE == 2
  return i == 0 ? fragment.x : fragment.y;
#else
  return i == 0 ? fragment.x : i == 1 ? fragment.y : i == 2 ? fragment.z : fragment.w;
#endif
}

// In serpentine order over the whole register block, each multiplication shares an operand with the one
// before, and the compiler finds register banks that do not clash.
#define OWN_MMA_ROW
#define ITEM_COLUMNS (PART_N / MMA_N * SIDE)
INLINE void mma_row(ACC* acc, uint i, FragmentA a, const FragmentB* b) {
  FOR(row, SIDE)
    FOR(turn, ITEM_COLUMNS) {
      const uint j = row % 2 == 1 ? turn : ITEM_COLUMNS - 1 - turn;
      acc[(j / SIDE * SIDE + row) * SIDE + j % SIDE] += lane_at(a, row) * lane_at(b[j / SIDE], j % SIDE);
    }
}
