// Declares a kernel's one array in local memory. NVIDIA's GPUs have more than the 48 KiB that they report,
// and the host defines OPT_IN_LOCAL_BYTES for a kernel that takes it. CUDA gives that only as dynamic shared
// memory.
#if defined(__CUDACC__) && defined(OPT_IN_LOCAL_BYTES)
#define LOCAL_VECTORS(name, count)                                                      \
  static_assert(16 * (count) <= OPT_IN_LOCAL_BYTES, "the host asks for too few bytes"); \
  extern __shared__ __align__(128) uint4 name[]
#else
#define LOCAL_VECTORS(name, count) __local uint4 name[count] __attribute__((aligned(128)))
#endif
