// One step of decoding in a transformer like Llama (Touvron and others, 2023): what model_normalised.cl and
// model_residual.cl share. Each of their kernels is a GEMV of gemv.h, fused with the steps around it. The
// attention is in model_attention.cl.
//
// RMSNorm has no launch of its own. A kernel that changes the residual stream also stores it times the next
// norm's gains, as `gained`, and each of its work-groups stores its sum of `squares`. The GEMV that follows
// takes `gained`, and scales its results by the stream's RMS.
//
// The parameters are those of gemv.h. ROWS is even, and at most GROUP.

#pragma OPENCL FP_CONTRACT ON

#include "ai/activations.h"
#include "shared/half.h"
#include "shared/sub_group.h"

// It needs the above.
#include "ai/gemv.h"

INLINE void load_activations(float* to, const __global Activations* x, uint vector, uint part) {
  FOR(i, 2) {
    const float4 four = x[(2 * part + i) * VECTORS + vector];
    to[4 * i] = four.x;
    to[4 * i + 1] = four.y;
    to[4 * i + 2] = four.z;
    to[4 * i + 3] = four.w;
  }
}

#define COLUMNS (VECTORS * VECTOR_WEIGHTS)
