// What the random kernels that run on CUDA need beyond the prelude. Each built-in function is CUDA's
// intrinsic, which is then what is tested.

// OpenCL's are always signed, and always of 64 bits.
#define char signed char
#define long long long

#define as_char(x) ((char)(x))
#define as_uchar(x) ((uchar)(x))
#define as_short(x) ((short)(x))
#define as_ushort(x) ((ushort)(x))
#define as_int(x) ((int)(x))
#define as_uint(x) ((uint)(x))
#define as_long(x) ((long)(x))
#define as_ulong(x) ((ulong)(x))

#define abs(x) abs_diff_from_zero(x)
#define hadd halving_add
inline uint abs_diff(int a, int b) { return __sad(a, b, 0); }
inline uint abs_diff(uint a, uint b) { return __usad(a, b, 0); }
inline uint abs_diff_from_zero(int x) { return abs_diff(x, 0); }
inline uint abs_diff_from_zero(uint x) { return x; }
inline int halving_add(int a, int b) { return __hadd(a, b); }
inline uint halving_add(uint a, uint b) { return __uhadd(a, b); }
inline int rhadd(int a, int b) { return __rhadd(a, b); }
inline uint rhadd(uint a, uint b) { return __urhadd(a, b); }
inline int mul_hi(int a, int b) { return __mulhi(a, b); }
inline uint mul_hi(uint a, uint b) { return __umulhi(a, b); }
inline int mul24(int a, int b) { return __mul24(a, b); }
inline uint mul24(uint a, uint b) { return __umul24(a, b); }
inline int clz(int x) { return __clz(x); }
inline int popcount(int x) { return __popc(x); }
inline uint popcount(uint x) { return __popc(x); }
inline int rotate(int x, int bits) { return rotate((uint)x, (uint)bits); }
inline uint clamp(uint x, uint low, uint high) { return min(max(x, low), high); }

#define atomic_add atomicAdd
#define atomic_sub atomicSub
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_and atomicAnd
#define atomic_or atomicOr
#define atomic_xor atomicXor
