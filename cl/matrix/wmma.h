// AMD's WMMA: a wavefront of 32 multiplies 16 x 16 rows of 16 elements. See amd.h.
//
// RDNA  3 or 4

#include "shared/has_builtin.h"

#if !HAS_BUILTIN(BUILTIN)
#error "CLGAUGE_UNSUPPORTED: the compiler lacks AMD's WMMA built-ins"
#endif

// On RDNA 3 each half of the wavefront holds whole rows. On RDNA 4 it holds half of each.
#if RDNA == 3
#define FRAGMENT_VECTORS 2
#else
#define FRAGMENT_VECTORS 1
#endif
#if defined(FP16)
typedef half Operand __attribute__((ext_vector_type(8 * FRAGMENT_VECTORS)));
#elif defined(BF16)
typedef short Operand __attribute__((ext_vector_type(8 * FRAGMENT_VECTORS)));
#else
typedef int Operand __attribute__((ext_vector_type(2 * FRAGMENT_VECTORS)));
#endif

#include "matrix/amd.h"

#define ACC_RUN 4
INLINE uint acc_column(uint lane, uint i) {
  return RDNA == 3 ? i / 4 * 8 + lane / 16 * 4 + i % 4 : lane / 16 * 8 + i;
}

// RDNA 3 deals the columns to the halves of the wavefront in turn. This order of B's rows makes runs of them.
INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  const uint row = RDNA == 3 ? (lane & 8) + lane % 2 * 4 + lane % 8 / 2 : lane % 16;
  return load_row(rows, width, step, row, lane);
}

INLINE void mma(ACC* acc, FragmentA a, FragmentB b) {
  FOR(i, K_STEP_MMAS) {
#ifdef INT8
    // Both operands are signed, and the accumulators are not clamped.
    vstore8(BUILTIN(true, b.operands[i], true, a.operands[i], vload8(0, acc), false), 0, acc);
#else
    vstore8(BUILTIN(b.operands[i], a.operands[i], vload8(0, acc)), 0, acc);
#endif
  }
}

// For attention.

INLINE FragmentA fragment_of_pairs(const uint* pairs) {
  FragmentA a;
#if RDNA == 3
  const bool is_first_half = get_local_id(0) % LANES < 16;
  FOR(i, 2) {
    const uint2 own = vload2(i, pairs);
    const uint2 other = (uint2)(shuffle_xor(own.x, 16), shuffle_xor(own.y, 16));
    a.vectors[i] = is_first_half ? (uint4)(own, other) : (uint4)(other, own);
  }
#else
  a.vectors[0] = vload4(0, pairs);
#endif
  return a;
}
