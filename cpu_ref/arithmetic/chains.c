#include "chains.h"

#include <math.h>
#include <stdint.h>

#include "../vectorized.h"

// The chains of a block fill twelve of AVX2's sixteen registers.
enum { block_bytes = 192, oracle_block = 192 };

#define KIND ref_fp32_fma
#define T float
#define STEP(x, y, c) ((x) = fmaf(x, x, c), (y) = fmaf(y, y, c))
#include "chains_typed.inc"
