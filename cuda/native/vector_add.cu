// c = a + b as a CUDA programmer would tune it: 16 bytes a thread, and streaming hints, which OpenCL C lacks.

#include "cuda/native/launch.cuh"
#include "cuda/native/launchers.hpp"

namespace clgauge::cuda {
namespace {

// Unsigned, so that sums wrap.
__global__ void vector_add(uint32_t* __restrict__ c, const uint32_t* __restrict__ a,
                           const uint32_t* __restrict__ b, size_t n) {
  const size_t quad = thread_index();
  if (4 * quad + 4 <= n) {
    const uint4 x = __ldcs(reinterpret_cast<const uint4*>(a) + quad);
    const uint4 y = __ldcs(reinterpret_cast<const uint4*>(b) + quad);
    __stcs(reinterpret_cast<uint4*>(c) + quad, make_uint4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w));
  } else {
    for (size_t i = 4 * quad; i < n; ++i) c[i] = a[i] + b[i];
  }
}

}  // namespace

void launch_vector_add(CUstream stream, int32_t* c, const int32_t* a, const int32_t* b, size_t n) {
  launch("the native vector_add", vector_add, stream, (n + 3) / 4, reinterpret_cast<uint32_t*>(c),
         reinterpret_cast<const uint32_t*>(a), reinterpret_cast<const uint32_t*>(b), n);
}

}  // namespace clgauge::cuda
