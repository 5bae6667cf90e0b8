// Precedes every kernel file under NVRTC: the part of OpenCL C that clgauge's kernels use, in CUDA C++.

// FOR may have a count of 0, which makes its unsigned comparison "pointless".
#pragma nv_diag_suppress 186
// OpenCL's pragma for contraction is unknown here; it becomes a build option.
#pragma nv_diag_suppress 161

#define __kernel extern "C" __global__
#define __global
#define __constant const
#define __local __shared__
#define restrict __restrict__

#define GROUP_SIZE(x, y) __launch_bounds__((x) * (y))
#define GROUP_SIZE_ANY_OCCUPANCY(x, y) __launch_bounds__((x) * (y), 1)
#define INLINE __forceinline__
#define LOCAL
#define SPLAT(type, value) (type(value))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef size_t ulong;  // On Windows `long` has 32 bits.

inline size_t get_local_id(uint axis) { return axis == 0 ? threadIdx.x : threadIdx.y; }
inline size_t get_local_size(uint axis) { return axis == 0 ? blockDim.x : blockDim.y; }
inline size_t get_group_id(uint axis) { return axis == 0 ? blockIdx.x : blockIdx.y; }
inline size_t get_num_groups(uint axis) { return axis == 0 ? gridDim.x : gridDim.y; }
inline size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
inline size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };
inline void barrier(int) { __syncthreads(); }

inline float mad(float a, float b, float c) { return fma(a, b, c); }
inline double mad(double a, double b, double c) { return fma(a, b, c); }

inline uint atomic_add(volatile uint* to, uint value) { return atomicAdd(const_cast<uint*>(to), value); }
inline uint atomic_inc(volatile uint* to) { return atomic_add(to, 1); }
inline uint atomic_max(volatile uint* to, uint value) { return atomicMax(const_cast<uint*>(to), value); }
inline uint atomic_min(volatile uint* to, uint value) { return atomicMin(const_cast<uint*>(to), value); }
inline uint atomic_or(volatile uint* to, uint value) { return atomicOr(const_cast<uint*>(to), value); }
inline uint atomic_xchg(volatile uint* to, uint value) { return atomicExch(const_cast<uint*>(to), value); }

inline int clamp(int x, int low, int high) { return min(max(x, low), high); }
inline uint clz(uint x) { return __clz(x); }
inline uint rotate(uint x, uint bits) { return __funnelshift_l(x, x, bits); }
inline uint bitselect(uint a, uint b, uint mask) { return a ^ ((a ^ b) & mask); }

inline float native_divide(float a, float b) { return __fdividef(a, b); }
inline float native_sqrt(float x) { return sqrtf(x); }
inline float native_rsqrt(float x) { return rsqrtf(x); }
inline float native_sin(float x) { return __sinf(x); }
inline float native_cos(float x) { return __cosf(x); }
inline float native_exp(float x) { return __expf(x); }
inline float native_log(float x) { return __logf(x); }

// cuda_fp16.h is a part of the toolkit, which a machine with only NVRTC lacks.
struct half {
  half() = default;
  explicit half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  explicit operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
  ushort bits;
};
inline half fma(half a, half b, half c) {
  asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(c.bits) : "h"(a.bits), "h"(b.bits), "h"(c.bits));
  return c;
}
inline float vload_half(size_t index, const half* from) { return float(from[index]); }
inline void vstore_half_rte(float value, size_t index, half* to) { to[index] = half(value); }

// CUDA's own vector types have no operators, and stop at four lanes.
template <class Lane, int Width>
struct alignas(sizeof(Lane) * Width < 16 ? sizeof(Lane) * Width : 16) Vector {
  Lane x, y, z, w;
  Lane rest[Width - 4];
};
template <class Lane>
struct alignas(sizeof(Lane) * 4 < 16 ? sizeof(Lane) * 4 : 16) Vector<Lane, 4> {
  Lane x, y, z, w;
};
template <class Lane>
struct alignas(sizeof(Lane) * 2) Vector<Lane, 2> {
  Lane x, y;
};

template <class Lane>
inline Lane product_of(Lane a, Lane b) {
  return a * b;
}
// The optimiser spends seconds on a long chain of integer products that it can see into, and gains nothing.
inline uint product_of(uint a, uint b) {
  asm("mul.lo.s32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}

#define EACH_LANE(expression)                                               \
  Vec result;                                                               \
  _Pragma("unroll") for (int i = 0; i < Width; ++i) result[i] = expression; \
  return result;
#define LANEWISE(op)                                               \
  friend Vec operator op(Vec a, Vec b) { EACH_LANE(a[i] op b[i]) } \
  Vec& operator op##=(Vec b) { return *this = *this op b; }

template <class Lane, int Width>
struct Vec : Vector<Lane, Width> {
  Vec() = default;
  Vec(Lane all) {
#pragma unroll
    for (int i = 0; i < Width; ++i) (*this)[i] = all;
  }

  Lane& operator[](int i) { return reinterpret_cast<Lane*>(this)[i]; }

  LANEWISE(+)
  LANEWISE(-)
  LANEWISE(/)
  LANEWISE(&)
  LANEWISE(|)
  LANEWISE(^)
  LANEWISE(<<)
  LANEWISE(>>)
  friend Vec operator*(Vec a, Vec b) { EACH_LANE(product_of(a[i], b[i])) }
  Vec& operator*=(Vec b) { return *this = *this * b; }
  friend Vec mad(Vec a, Vec b, Vec c) { return fma(a, b, c); }
};

template <class Lane, int Width>
inline Vec<Lane, Width> fma(Vec<Lane, Width> a, Vec<Lane, Width> b, Vec<Lane, Width> c) {
#pragma unroll
  for (int i = 0; i < Width; ++i) c[i] = fma(a[i], b[i], c[i]);
  return c;
}
// The hardware works on two halves at once.
template <int Width>
inline Vec<half, Width> fma(Vec<half, Width> a, Vec<half, Width> b, Vec<half, Width> c) {
#pragma unroll
  for (int i = 0; i < Width; i += 2) {
    asm("{ .reg .b32 a, b, c;"
        "mov.b32 a, {%2, %3}; mov.b32 b, {%4, %5}; mov.b32 c, {%0, %1};"
        "fma.rn.f16x2 c, a, b, c; mov.b32 {%0, %1}, c; }"
        : "+h"(c[i].bits), "+h"(c[i + 1].bits)
        : "h"(a[i].bits), "h"(a[i + 1].bits), "h"(b[i].bits), "h"(b[i + 1].bits));
  }
  return c;
}

#undef LANEWISE
#undef EACH_LANE

#define VECTORS_OF(type)              \
  typedef Vec<type, 2> Vec_##type##2; \
  typedef Vec<type, 4> Vec_##type##4; \
  typedef Vec<type, 8> type##8;       \
  typedef Vec<type, 16> type##16;
VECTORS_OF(half)
VECTORS_OF(int)
VECTORS_OF(uint)
VECTORS_OF(ulong)
VECTORS_OF(float)
VECTORS_OF(double)
#undef VECTORS_OF

// CUDA has taken the names of the narrow ones.
#define half2 Vec_half2
#define half4 Vec_half4
#define int2 Vec_int2
#define int4 Vec_int4
#define uint2 Vec_uint2
#define uint4 Vec_uint4
#define ulong2 Vec_ulong2
#define ulong4 Vec_ulong4
#define float2 Vec_float2
#define float4 Vec_float4
#define double2 Vec_double2
#define double4 Vec_double4

inline uint2 as_uint2(ulong both) {
  uint2 halves;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(halves.x), "=r"(halves.y) : "l"(both));
  return halves;
}
inline float4 fmax(float4 a, float4 b) {
  for (int i = 0; i < 4; ++i) a[i] = fmaxf(a[i], b[i]);
  return a;
}
inline float4 exp2(float4 x) {
  for (int i = 0; i < 4; ++i) x[i] = exp2f(x[i]);
  return x;
}
inline uint as_uint(float value) { return __float_as_uint(value); }
inline float as_float(uint word) { return __uint_as_float(word); }
inline double as_double(ulong bits) { return __longlong_as_double(bits); }
inline uchar4 as_uchar4(uint word) { return reinterpret_cast<uchar4&>(word); }
inline uint as_uint(uchar4 bytes) { return reinterpret_cast<uint&>(bytes); }
// Left to itself, the compiler moves bytes with shifts and masks, and converts them on a slow unit.
inline float4 convert_float4(uchar4 bytes) {
  float4 floats;
  for (int i = 0; i < 4; ++i) floats[i] = __uint2float_rn(__byte_perm(as_uint(bytes), 0, 0x4440 + i));
  return floats;
}
inline uchar4 convert_uchar4_sat_rte(float4 floats) {
  uint bytes[4];
  for (int i = 0; i < 4; ++i) asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(bytes[i]) : "f"(floats[i]));
  return as_uchar4(
      __byte_perm(__byte_perm(bytes[0], bytes[1], 0x40), __byte_perm(bytes[2], bytes[3], 0x40), 0x5410));
}

#include "prelude/vectors.h"
