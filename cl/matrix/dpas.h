// Intel's cl_intel_subgroup_matrix_multiply_accumulate: a sub-group of 8 or 16 multiplies LANES x 8 rows of
// 32 bytes. See panel.h. It gets A and B in each other's place, so that each lane has a row of the result to
// itself.
//
// BUILTIN  the extension's function

#if !defined(cl_intel_required_subgroup_size) || !defined(cl_intel_subgroup_local_block_io)
#error "CLGAUGE_UNSUPPORTED: the compiler lacks Intel's extensions for sub-groups"
#endif

#include "matrix/own_row.h"

// Asks for 256 registers in place of 128, and so for half as many threads.
#define KERNEL_ATTRIBUTES __attribute__((annotate("num-thread-per-eu 4")))

// A lane holds a whole row of A, and a piece of each row of B. A k-step of 8 rows is contiguous in local
// memory, so that one block read gives every lane its pieces.
#if LANES == 8
typedef int8 FragmentB;
#define READ_PIECES(rows) as_int8(intel_sub_group_block_read8((const LOCAL uint*)(rows)))
#else
typedef short8 FragmentB;
#define READ_PIECES(rows) as_short8(intel_sub_group_block_read_us8((const LOCAL ushort*)(rows)))
#endif
typedef int8 FragmentA;

#define ROW_PADDING 0
INLINE uint vector_index(uint width, uint row, uint vector) {
  return row / 8 * 8 * width + vector / 2 * 16 + row % 8 * 2 + vector % 2;
}

// Some releases of the compiler have the function, and do not declare it.
__attribute__((overloadable)) VECTOR(ACC, 8) BUILTIN(FragmentB b, FragmentA a, VECTOR(ACC, 8) acc);

#define ACC_RUN 4
INLINE uint acc_row(uint lane, uint i) { return lane; }
INLINE uint acc_column(uint lane, uint i) { return i; }

INLINE FragmentA load_a(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  const LOCAL uint4* row = rows + vector_index(width, lane, 2 * step);
  return as_int8((uint8)(row[0], row[1]));
}
INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return READ_PIECES(rows + vector_index(width, 0, 2 * step));
}

INLINE void mma(ACC* acc, FragmentA a, FragmentB b) { vstore8(BUILTIN(b, a, vload8(0, acc)), 0, acc); }

// For attention.

#define ROW_SHUFFLES 0
INLINE float shuffle_in_row(float value, uint shuffle) { return value; }
INLINE FragmentA fragment_of_pairs(const uint* pairs) { return as_int8(vload8(0, pairs)); }
