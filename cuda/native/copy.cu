// Kernels that move data for the backend and for the libraries.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda/native/launch.cuh"
#include "cuda/native/launchers.hpp"

namespace clgauge::cuda {
namespace {

__global__ void copy_words(uint32_t* to, const uint32_t* from, size_t words) {
  const size_t quad = thread_index();
  if (4 * quad + 4 <= words) {
    reinterpret_cast<uint4*>(to)[quad] = reinterpret_cast<const uint4*>(from)[quad];
  } else {
    for (size_t i = 4 * quad; i < words; ++i) to[i] = from[i];
  }
}

template <class Half>
__global__ void narrow(Half* to, const float* from, size_t n) {
  const size_t i = thread_index();
  if (i < n) to[i] = Half(from[i]);
}

template <class T>
T* pointer(CUdeviceptr address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): as the driver API has it.
}

}  // namespace

void launch_copy(CUstream stream, CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  launch("the copy kernel", copy_words, stream, (bytes + 15) / 16, pointer<uint32_t>(to),
         pointer<const uint32_t>(from), bytes / 4);
}

void launch_narrow(CUstream stream, CUdeviceptr to, const float* from, size_t n, Narrow type) {
  if (type == Narrow::fp16) {
    return launch("rounding to fp16", narrow<__half>, stream, n, pointer<__half>(to), from, n);
  }
  launch("rounding to bf16", narrow<__nv_bfloat16>, stream, n, pointer<__nv_bfloat16>(to), from, n);
}

}  // namespace clgauge::cuda
