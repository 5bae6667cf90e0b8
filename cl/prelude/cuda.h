// Precedes every kernel file under NVRTC: the part of OpenCL C that clgauge's kernels use, in CUDA C++.

#define __kernel extern "C" __global__
#define __global
#define __constant const
#define __local __shared__
#define restrict __restrict__

#define GROUP_SIZE(x, y) __launch_bounds__((x) * (y))
#define LOCAL
#define SPLAT(type, value) (type(value))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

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
  LANEWISE(*)
  LANEWISE(/)
  LANEWISE(&)
  LANEWISE(|)
  LANEWISE(^)
  LANEWISE(<<)
  LANEWISE(>>)
  friend Vec fma(Vec a, Vec b, Vec c) { EACH_LANE(fma(a[i], b[i], c[i])) }
  friend Vec mad(Vec a, Vec b, Vec c) { return fma(a, b, c); }
};

#undef LANEWISE
#undef EACH_LANE

#define VECTORS_OF(type)              \
  typedef Vec<type, 2> Vec_##type##2; \
  typedef Vec<type, 4> Vec_##type##4; \
  typedef Vec<type, 8> type##8;       \
  typedef Vec<type, 16> type##16;
VECTORS_OF(uchar)
VECTORS_OF(int)
VECTORS_OF(uint)
VECTORS_OF(ulong)
VECTORS_OF(float)
VECTORS_OF(double)
#undef VECTORS_OF

// CUDA has taken the names of the narrow ones.
#define uchar2 Vec_uchar2
#define uchar4 Vec_uchar4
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

#include "prelude/vectors.h"
