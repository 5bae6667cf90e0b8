// AMD's MFMA: a wavefront of 64 multiplies 16 x 16 rows, and each lane holds a quarter of one. See amd.h.
//
// OPERAND_BYTES  the size of that quarter
// FNUZ           is defined where fp8 has CDNA 3's format

#include "shared/has_builtin.h"

#if !HAS_BUILTIN(BUILTIN)
#error "CLGAUGE_UNSUPPORTED: the compiler lacks AMD's MFMA built-ins"
#endif

#define FRAGMENT_VECTORS 1
#if defined(FP16)
typedef half4 Operand;
#elif defined(BF16)
typedef short4 Operand;
#elif defined(TF32)
typedef float2 Operand;
#elif defined(FP64)
typedef double Operand;
#elif OPERAND_BYTES == 8
typedef long Operand;
#else
typedef int Operand;
#endif

#include "matrix/amd.h"

#ifdef FNUZ
// Its exponent's bias is larger by one, so it reads each operand as half its value.
#define ACC_SCALE 4
#endif

#ifdef FP64
#define ACC_RUN 1
INLINE uint acc_column(uint lane, uint i) { return 4 * i + lane / 16; }
#else
#define ACC_RUN 4
INLINE uint acc_column(uint lane, uint i) { return lane / 16 * 4 + i; }
#endif

INLINE FragmentB load_b(const LOCAL uint4* rows, uint width, uint step, uint lane) {
  return load_a(rows, width, step, lane);
}

INLINE void mma(ACC* acc, FragmentA a, FragmentB b) {
  // The zeros ask for no broadcast between lanes.
  FOR(i, K_STEP_MMAS) vstore4(BUILTIN(b.operands[i], a.operands[i], vload4(0, acc), 0, 0, 0), 0, acc);
}

// For attention. A k-step has a lane's four accumulators of two instructions.

#define COLUMN_AT(k) ((k) / 32 * 32 + (k) / 4 % 2 * 16 + (k) / 8 % 4 * 4 + (k) % 4)
INLINE FragmentA fragment_of_pairs(const uint* pairs) {
  FragmentA a;
  a.vectors[0] = vload4(0, pairs);
  return a;
}
