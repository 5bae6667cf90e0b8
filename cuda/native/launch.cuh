#pragma once

#include <cuda_runtime.h>

#include <string>

#include "core/errors.hpp"

namespace clgauge::cuda {

inline void check(cudaError_t code, const char* what) {
  if (code != cudaSuccess) throw DriverError(std::string(what) + " failed with " + cudaGetErrorName(code));
}

/// Launches `kernel` with at least `threads` threads.
template <class... Parameters, class... Arguments>
void launch(const char* name, void (*kernel)(Parameters...), cudaStream_t stream, size_t threads,
            Arguments... arguments) {
  constexpr unsigned block = 256;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>((threads + block - 1) / block));
  config.blockDim = dim3(block);
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), name);
}

__device__ inline size_t thread_index() { return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; }

}  // namespace clgauge::cuda
