// Plain OpenCL C in the form of a matrix instruction (see panel.h), for halves or bytes that stay as they are
// in local memory. Each work-item takes one element of a block of MMA_M x MMA_N, and a k-step adds four
// products to it. With bytes, many GPUs do that in one instruction.

#pragma OPENCL FP_CONTRACT ON

#include "shared/half.h"

typedef VECTOR(ACC, 4) Fragment;
typedef Fragment FragmentA;
typedef Fragment FragmentB;

// Padding avoids bank conflicts.
#define ROW_PADDING 1
INLINE uint vector_index(uint width, uint row, uint vector) { return row * (width + ROW_PADDING) + vector; }

INLINE ACC element(const LOCAL uint* words, uint i) {
#ifdef FP16
  return from_half((ushort)(words[i / 2] >> i % 2 * 16));
#else
  return (int)(words[0] << (24 - 8 * i)) >> 24;
#endif
}

INLINE Fragment load_row(const LOCAL uint4* row, uint step) {
  const LOCAL uint* words = (const LOCAL uint*)row + step * MMA_WORDS;
  Fragment fragment;
  fragment.x = element(words, 0);
  fragment.y = element(words, 1);
  fragment.z = element(words, 2);
  fragment.w = element(words, 3);
  return fragment;
}

#define ACC_RUN 1
INLINE uint acc_row(uint lane, uint i) { return lane / MMA_N; }
INLINE uint acc_column(uint lane, uint i) { return lane % MMA_N; }
INLINE FragmentA load_a(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return load_row(rows + vector_index(width, lane / MMA_N, 0), step);
}
INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return load_row(rows + vector_index(width, lane % MMA_N, 0), step);
}

INLINE void mma(ACC* acc, FragmentA a, FragmentB b) {
  acc[0] += a.x * b.x;
  acc[0] += a.y * b.y;
  acc[0] += a.z * b.z;
  acc[0] += a.w * b.w;
}
