#include "gemm.h"

#include <math.h>

#include "../extent.h"
#include "../vectorized.h"

// The oracle makes C in blocks only so that its sums stay in the cache.
enum { oracle_rows = 32, oracle_columns = 128 };
// The tuned code packs a slab of B into panels two AVX2 registers wide, and keeps six rows of one in
// registers.
enum { panel_bytes = 64, panel_rows = 6, slab_depth = 256, slab_panels = 16, task_rows = 32 * panel_rows };

#define T float
#define FMA fmaf
#define NAMED(name) name##_f32
#include "gemm_typed.inc"

#define T double
#define FMA fma
#define NAMED(name) name##_f64
#include "gemm_typed.inc"
