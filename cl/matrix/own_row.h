// For a family in which all of a lane's accumulators of one instruction are in one row. See
// ai/online_softmax.h.

#include "shared/half.h"

#define OWN_ROWS 1
INLINE uint acc_own_row(uint i) { return 0; }
INLINE uint acc_index(uint own_row, uint j) { return j; }

// On these GPUs it is one instruction, which is good to 1 ULP or so.
INLINE float fast_exp2(float exponent) { return native_exp2(exponent); }
