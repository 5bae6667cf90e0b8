// NVIDIA's instructions for one warp, as inline PTX. The tests replace this file with an emulation.
//
// SM  the architecture, such as 86

#ifndef PTX_H
#define PTX_H

#if !defined(__CUDACC__) && !defined(__NV_CL_C_VERSION) && !defined(__NVPTX__)
#error "CLGAUGE_UNSUPPORTED: the compiler is not NVIDIA's, and takes no PTX"
#endif

// The address that instructions on local memory take.
INLINE uint shared_address(const LOCAL void* pointer) {
#ifdef __CUDACC__
  return __cvta_generic_to_shared(pointer);
#else
  return (uint)(size_t)pointer;
#endif
}

// Loads four matrices of 8 rows of 16 bytes. Each lane names one row, and gets one word of each matrix.
#define LDMATRIX(form)                                                                    \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])           \
               : "r"(shared_address(row))                                                 \
               : "memory")
INLINE void ldmatrix(uint* words, const LOCAL uint4* row) { LDMATRIX(""); }
INLINE void ldmatrix_transposed(uint* words, const LOCAL uint4* row) { LDMATRIX(".trans"); }

#ifdef ASYNC_COPY
// cp.async, from Ampere on. See copy.h.
INLINE void copy_async(LOCAL uint4* to, const __global uint4* from, bool needed) {
  asm volatile(
      "{ .reg .pred needed; setp.ne.u32 needed, %2, 0; "
      "@needed cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }"
      :
      : "r"(shared_address(to)), "l"((ulong)from), "r"((uint)needed)
      : "memory");
}
#define COMMIT_COPIES() asm volatile("cp.async.commit_group;" : : : "memory")
#define AWAIT_COPIES(pending) asm volatile("cp.async.wait_group %0;" : : "n"(pending) : "memory")
#endif

// mma_16x8 multiplies 16 rows of A with 8 of B, each of 32 bytes. Older architectures need several smaller
// instructions for it.
#ifdef FP64

#define MMA_8X8(acc, a, b)                                                                       \
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" \
               : "+d"((acc)[0]), "+d"((acc)[1])                                                  \
               : "d"(a), "d"(b))

INLINE void mma_16x8(double* acc, double2 a, double b) {
#if SM >= 90
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3])
      : "d"(a.x), "d"(a.y), "d"(b));
#else
  MMA_8X8(acc, a.x, b);
  MMA_8X8(acc + 2, a.y, b);
#endif
}

#elif defined(MMA_SYNC)

#define MMA_16X8(form, constraint)                                                                         \
  asm volatile("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : constraint(acc[0]), constraint(acc[1]), constraint(acc[2]), constraint(acc[3])            \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

INLINE void mma_16x8(ACC* acc, const uint* a, const uint* b) {
#if defined(FP16) && SM < 80
  FOR(i, 2) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3])
        : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#elif defined(INT8) && SM < 80
  FOR(i, 4) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(acc[i % 2 * 2]), "+r"(acc[i % 2 * 2 + 1])
                 : "r"(a[i]), "r"(b[i / 2]));
  }
#elif defined(FP16)
  MMA_16X8("m16n8k16.row.col.f32.f16.f16.f32", "+f");
#elif defined(BF16)
  MMA_16X8("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
#elif defined(TF32)
  MMA_16X8("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
#elif defined(FP8)
  MMA_16X8("m16n8k32.row.col.f32.e4m3.e4m3.f32", "+f");
#else
  MMA_16X8("m16n8k32.row.col.s32.s8.s8.s32", "+r");
#endif
}

#endif

INLINE float shuffle_xor(float value, uint lane_mask) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(lane_mask));
  return value;
}

INLINE float fast_exp2(float exponent) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
  return exponent;
}

INLINE uint two_halves(float low, float high) {
  uint both;
#if SM >= 80
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
#else
  asm("{ .reg .b16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2; mov.b32 %0, {low, high}; }"
      : "=r"(both)
      : "f"(low), "f"(high));
#endif
  return both;
}

#endif
