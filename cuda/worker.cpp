// The CUDA worker: it lists the devices of NVIDIA's driver.

#include <fmt/format.h>

#include <bit>

#include "base/containers.hpp"
#include "base/errors.hpp"
#include "cuda/api.hpp"
#include "cuda/compiler.hpp"
#include "cuda/libraries.hpp"
#include "device/nvml.hpp"
#include "runner/workers/worker_loop.hpp"

namespace clgauge::cuda {
namespace {

/// The newest CUDA that the driver knows: 12040 for 12.4.
int driver_api() {
  int version = 0;
  check(DRIVER(cuDriverGetVersion)(&version), "cuDriverGetVersion");
  return version;
}

std::string driver_api_text() {
  return fmt::format("for CUDA {}.{}", driver_api() / 1000, driver_api() % 1000 / 10);
}

std::string driver_version() { return nvml::driver_version().value_or(driver_api_text()); }

/// An older driver lacks functions that cuda.h names, and the loader would end the worker at the first.
void require_recent_driver() {
  constexpr int major = CUDA_VERSION / 1000;
  if (driver_api() / 1000 >= major) return;
  throw Unsupported(
      fmt::format("clgauge was built with CUDA {}, and the driver is {}. Update the driver, or build "
                  "with an older toolkit",
                  major, driver_api_text()));
}

CUdevice device_at(size_t index) {
  CUdevice device = 0;
  check(DRIVER(cuDeviceGet)(&device, static_cast<int>(index)), "cuDeviceGet");
  return device;
}

DeviceInfo info_of(CUdevice device) {
  const auto attribute = [device](CUdevice_attribute name) {
    return static_cast<unsigned>(attribute_of(device, name));
  };
  std::array<char, 256> name{};
  check(DRIVER(cuDeviceGetName)(name.data(), name.size(), device), "cuDeviceGetName");
  CUuuid uuid{};
  check(DRIVER(cuDeviceGetUuid_v2)(&uuid, device), "cuDeviceGetUuid");
  // A Jetson gives a clock of its GPU as that of the memory.
  const bool integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  size_t memory_bytes = 0;
  check(DRIVER(cuDeviceTotalMem)(&memory_bytes, device), "cuDeviceTotalMem");
  return {
      .backend = "cuda",
      .type = "gpu",
      .name = name.data(),
      .vendor = "NVIDIA Corporation",
      .driver = driver_version(),
      .platform = "CUDA " + compiler_version(),
      .architecture = fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
      .uuid = uuid_text(std::bit_cast<std::array<uint8_t, 16>>(uuid)),
      .pci = pci_text(attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                      attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0),
      .compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
      .memory_bytes = memory_bytes,
      .memory_gb_per_second = integrated ? 0
                                         : 2e-6 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                               attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8,
      .max_allocation_bytes = memory_bytes,
      .cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .local_memory_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .simd_width = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .fp64 = true,
      .fp16 = true,
      .fma = true,
      .denormals = true,
      .watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0,
      .unified_memory = integrated};
}

class CudaBackend final : public Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    const CUresult started = DRIVER(cuInit)(0);
    if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) {
      throw Unsupported("the driver finds no device");
    }
    check(started, "cuInit");
    require_recent_driver();
    int count = 0;
    check(DRIVER(cuDeviceGetCount)(&count), "cuDeviceGetCount");
    for (int index = 0; index < count; ++index) {
      nvml::complete(infos_.emplace_back(info_of(device_at(index))));
    }
    return infos_;
  }
  std::unique_ptr<Device> open(size_t index) override {
    return open_device(device_at(index), infos_.at(index));
  }

  std::unique_ptr<Peers> open_peers(const std::vector<uint64_t>& indices, size_t bytes) override {
    return cuda::open_peers(mapped(indices, device_at), bytes);
  }

 private:
  std::vector<DeviceInfo> infos_;
};

}  // namespace
}  // namespace clgauge::cuda

int main() {
  clgauge::cuda::CudaBackend backend;
  return clgauge::serve(backend);
}
