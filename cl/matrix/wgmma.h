// Hopper's warpgroup MMA, wgmma: 128 work-items multiply 64 rows of A with up to 256 rows of B, 32 bytes
// deep, straight from tiles in local memory. The instruction is asynchronous, and may run until
// `wgmma_wait_all`.

// clang-format off
#include "matrix/sm_90a.h"
#include "matrix/quad.h"
// clang-format on

#define K_STEP_BYTES 32

// Describes an operand in local memory. The stride byte offset, between groups of 8 rows, is 1,024.
// `leading_byte_offset` counts only for an operand that is not K-major: it is the distance to the tile that
// continues the rows.
INLINE ulong matrix_descriptor(uint address, uint leading_byte_offset) {
  const ulong swizzle_128 = 1;
  return swizzle_128 << 62 | (ulong)(1024 / 16) << 32 | leading_byte_offset / 16 << 16 |
         address % (1 << 18) / 16;
}

// The same operand, further on.
INLINE ulong descriptor_plus(ulong descriptor, uint bytes) { return descriptor + bytes / 16; }

// Where a work-item's `i`th accumulator lies among the warpgroup's 64 rows.
INLINE uint acc_row(uint i) {
  const uint item = get_local_id(0) % 128;
  return item / 32 * 16 + item % 32 / 4 + acc_own_row(i) * 8;
}
INLINE uint acc_column(uint i) { return i / 4 * 8 + (uint)get_local_id(0) % 4 * 2 + i % 2; }

// Before the first wgmma, and after other instructions have changed its registers.
INLINE void wgmma_fence(void) { asm volatile(SM_90A("wgmma.fence.sync.aligned;") : : : "memory"); }
// Ends a wgmma group, which is what the waits count.
INLINE void wgmma_commit(void) { asm volatile(SM_90A("wgmma.commit_group.sync.aligned;") : : : "memory"); }
INLINE void wgmma_wait_all(void) { asm volatile(SM_90A("wgmma.wait_group.sync.aligned 0;") : : : "memory"); }
INLINE void wgmma_wait_all_but_last(void) {
  asm volatile(SM_90A("wgmma.wait_group.sync.aligned 1;") : : : "memory");
}

#ifdef INT8
#define IN_OUT "+r"
#else
#define IN_OUT "+f"
#endif
// Keeps the compiler from moving its own use of accumulators across a wait.
#define FENCE_REGISTERS(acc, count) \
  FOR(fenced, count) asm volatile("" : IN_OUT((acc)[fenced]) : : "memory")

// clang-format off
#define ACCS_4(i) IN_OUT(acc[i]), IN_OUT(acc[i + 1]), IN_OUT(acc[i + 2]), IN_OUT(acc[i + 3])
#define ACCS_16(i) ACCS_4(i), ACCS_4(i + 4), ACCS_4(i + 8), ACCS_4(i + 12)
#define ACCS_32(i) ACCS_16(i), ACCS_16(i + 16)
#define ACCS_64(i) ACCS_32(i), ACCS_32(i + 32)
#define FIRST_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define FIRST_32 FIRST_16 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define FIRST_64 FIRST_32 \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47" \
  ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define FIRST_96 FIRST_64 \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79" \
  ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define FIRST_128 FIRST_96 \
  ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111" \
  ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

// The instruction's k and types, and its last operands: the signs of A and B, and for each of them that is in
// local memory, whether it is K-major or transposed.
#if defined(FP16)
#define K_AND_TYPES "k16.f32.f16.f16"
#elif defined(BF16)
#define K_AND_TYPES "k16.f32.bf16.bf16"
#elif defined(TF32)
#define K_AND_TYPES "k8.f32.tf32.tf32"
#elif defined(FP8)
#define K_AND_TYPES "k32.f32.e4m3.e4m3"
#else
#define K_AND_TYPES "k32.s32.s8.s8"
#endif
#ifdef INT8
#define NOT_NEGATED ""
#else
#define NOT_NEGATED ", 1, 1"
#endif
#if defined(FP16) || defined(BF16)
#define K_MAJOR ", 0"
#else
#define K_MAJOR ""
#endif

// Each of these adds A times B transposed to the accumulators, or replaces them if `accumulate` is 0.
// With `ss` both operands are descriptors of shared memory, and with `rs` A is in registers.
#define WGMMA_SS(n, accs, descriptors, accumulate) \
  SM_90A("{ .reg .pred adds; setp.ne.u32 adds, " accumulate ", 0; wgmma.mma_async.sync.aligned.m64n" n \
         K_AND_TYPES " {" accs "}, " descriptors ", adds" NOT_NEGATED K_MAJOR K_MAJOR "; }")
#define SS_INPUTS "l"(a), "l"(b), "r"(accumulate)
INLINE void wgmma_ss_n32(ACC* acc, ulong a, ulong b, uint accumulate) {
  asm volatile(WGMMA_SS("32", FIRST_16, "%16, %17", "%18") : ACCS_16(0) : SS_INPUTS);
}
INLINE void wgmma_ss_n64(ACC* acc, ulong a, ulong b, uint accumulate) {
  asm volatile(WGMMA_SS("64", FIRST_32, "%32, %33", "%34") : ACCS_32(0) : SS_INPUTS);
}
INLINE void wgmma_ss_n128(ACC* acc, ulong a, ulong b, uint accumulate) {
  asm volatile(WGMMA_SS("128", FIRST_64, "%64, %65", "%66") : ACCS_64(0) : SS_INPUTS);
}
INLINE void wgmma_ss_n192(ACC* acc, ulong a, ulong b, uint accumulate) {
  asm volatile(WGMMA_SS("192", FIRST_96, "%96, %97", "%98") : ACCS_64(0), ACCS_32(64) : SS_INPUTS);
}
INLINE void wgmma_ss_n256(ACC* acc, ulong a, ulong b, uint accumulate) {
  asm volatile(WGMMA_SS("256", FIRST_128, "%128, %129", "%130") : ACCS_64(0), ACCS_64(64) : SS_INPUTS);
}
// This one always accumulates.
INLINE void wgmma_rs_n256(ACC* acc, const uint* a, ulong b) {
  asm volatile(SM_90A("wgmma.mma_async.sync.aligned.m64n256" K_AND_TYPES " {" FIRST_128 "}, "
                      "{%128, %129, %130, %131}, %132, 1" NOT_NEGATED K_MAJOR ";")
               : ACCS_64(0), ACCS_64(64) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}
#ifdef FP16
// Here B is N-major, so the product is A times B. A is laid out like 8 accumulators.
INLINE void wgmma_rs_n128(ACC* acc, const uint* a, ulong b, uint accumulate) {
  asm volatile(SM_90A("{ .reg .pred adds; setp.ne.u32 adds, %69, 0; wgmma.mma_async.sync.aligned.m64n128"
                      K_AND_TYPES " {" FIRST_64 "}, {%64, %65, %66, %67}, %68, adds, 1, 1, 1; }")
               : ACCS_64(0) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(accumulate));
}
#endif
// clang-format on
