#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/nvml.hpp"
#include "opencl/api.hpp"
#include "opencl/device.hpp"
#include "os/icd.hpp"
#include "os/library.hpp"
#include "os/machine.hpp"
#include "os/sysfs.hpp"
#include "runner/workers/pocl_cache.hpp"

namespace clgauge::opencl {
namespace {

/// Some drivers pad their strings with NULs.
std::string without_padding(const std::string& text) { return trimmed(text.substr(0, text.find('\0'))); }

/// One device's answers to clGetDeviceInfo.
class Facts {
 public:
  explicit Facts(const cl::Device& device) : device_(device) {
    extensions_ = split(without_padding(required<std::string>(CL_DEVICE_EXTENSIONS)), ' ');
  }

  template <class T>
  T required(cl_device_info name) const {
    T value{};
    check(device_.getInfo(name, &value), fmt::format("clGetDeviceInfo(0x{:x})", name));
    return value;
  }
  /// For a fact that no measurement depends on.
  template <class T>
  T optional(cl_device_info name) const {
    T value{};
    return device_.getInfo(name, &value) == CL_SUCCESS ? value : T{};
  }
  bool has(std::string_view extension) const {
    return std::ranges::find(extensions_, extension) != extensions_.end();
  }
  template <class T>
  std::optional<T> from(std::string_view extension, cl_device_info name) const {
    T value{};
    if (!has(extension) || device_.getInfo(name, &value) != CL_SUCCESS) return std::nullopt;
    return value;
  }

 private:
  cl::Device device_;
  std::vector<std::string> extensions_;
};

std::optional<std::string> uuid_of(const Facts& facts) {
  const auto bytes =
      facts.from<std::array<uint8_t, CL_UUID_SIZE_KHR>>("cl_khr_device_uuid", CL_DEVICE_UUID_KHR);
  return bytes ? uuid_text(*bytes) : std::nullopt;
}

std::optional<std::string> pci_of(const Facts& facts) {
  if (const auto bus =
          facts.from<cl_device_pci_bus_info_khr>("cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR)) {
    return pci_text(bus->pci_domain, bus->pci_bus, bus->pci_device, bus->pci_function);
  }
  // cl_device_topology_amd, which the Khronos headers lack: a type word (1 is PCIe), and the address last.
  if (const auto amd = facts.from<std::array<uint8_t, 24>>("cl_amd_device_attribute_query", 0x4037);
      amd && (*amd)[0] == 1) {
    const auto [bus, device, function] = std::array<unsigned, 3>{(*amd)[21], (*amd)[22], (*amd)[23]};
    if (const auto domain = os::amd_pci_domain(bus, device, function))
      return pci_text(*domain, bus, device, function);
  }
  return std::nullopt;
}

std::string architecture_of(const Facts& facts) {
  const auto nvidia = [&](cl_device_info name) {
    return facts.from<cl_uint>("cl_nv_device_attribute_query", name);
  };
  if (const auto major = nvidia(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)) {
    return fmt::format("sm_{}{}", *major, nvidia(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV).value_or(0));
  }
  return without_padding(
      facts.from<std::string>("cl_amd_device_attribute_query", CL_DEVICE_NAME).value_or(""));
}

std::string name_of(const Facts& facts) {
  const std::string name = without_padding(facts.required<std::string>(CL_DEVICE_NAME));
  const std::string board = without_padding(
      facts.from<std::string>("cl_amd_device_attribute_query", CL_DEVICE_BOARD_NAME_AMD).value_or(""));
  return board.empty() ? name : board + " (" + name + ")";
}

void require_opencl_1_2(const Facts& facts) {
  const std::string language = without_padding(facts.optional<std::string>(CL_DEVICE_OPENCL_C_VERSION));
  if (!language.starts_with("OpenCL C 1.0") && !language.starts_with("OpenCL C 1.1")) return;
  throw Unsupported(
      "clgauge needs OpenCL 1.2, and the driver offers " + language +
      ". If that is Mesa's Clover, choose rusticl with RUSTICL_ENABLE=radeonsi, iris or another driver");
}

/// 20 for "OpenCL C 2.0 rocm".
size_t c_version_of(const std::string& language) {
  const size_t point = language.find('.');
  if (!language.starts_with("OpenCL C ") || point != 10 || language.size() < 12) return 12;
  return 10 * (language[point - 1] & 15) + (language[point + 1] & 15);
}

std::vector<uint64_t> c_versions_of(const Facts& facts) {
  // CL_DEVICE_OPENCL_C_ALL_VERSIONS and its cl_name_version, which the headers for OpenCL 1.2 lack.
  struct NamedVersion {
    cl_uint version;
    std::array<char, 64> name;
  };
  std::vector<uint64_t> versions;
  for (const NamedVersion& each : facts.optional<std::vector<NamedVersion>>(0x1066))
    versions.push_back(10 * (each.version >> 22) + (each.version >> 12 & 1023));
  return versions;
}

DeviceInfo info_of(const cl::Platform& platform, const cl::Device& device) {
  const Facts facts(device);
  require_opencl_1_2(facts);
  const auto text = [&](cl_device_info name) { return without_padding(facts.optional<std::string>(name)); };
  const bool embedded = text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE";
  const auto fp32 = facts.required<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  const auto type = facts.required<cl_device_type>(CL_DEVICE_TYPE);
  // oclgrind claims every type. As a GPU it gets the parameters that are worth checking for races.
  const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  const bool is_cpu = !is_gpu && (type & CL_DEVICE_TYPE_CPU) != 0;
  const char* other_type = is_gpu ? "gpu" : "accelerator";
  return {
      .backend = "opencl",
      .type = is_cpu ? "cpu" : other_type,
      .name = name_of(facts),
      .vendor = text(CL_DEVICE_VENDOR),
      .driver = text(CL_DRIVER_VERSION),
      .platform = without_padding(platform.getInfo<CL_PLATFORM_NAME>()),
      .architecture = architecture_of(facts),
      .uuid = uuid_of(facts),
      .pci = pci_of(facts),
      .compute_units = std::max(facts.required<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 1U),
      .clock_mhz = facts.optional<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .memory_bytes = facts.required<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = facts.required<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .cache_bytes = facts.optional<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .local_memory_bytes = facts.required<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
      .max_group_size = std::max<size_t>(
          1, std::min(facts.required<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE),
                      facts.required<std::vector<size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0))),
      .alignment_bytes = facts.optional<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
      .simd_width = simd_width_of(device(), is_cpu),
      .vector_bytes =
          4 * size_t{std::clamp(facts.optional<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 1U, 16U)},
      .fp64 = facts.has("cl_khr_fp64"),
      .fp16 = facts.has("cl_khr_fp16"),
      .fma = (fp32 & CL_FP_FMA) != 0,
      .int64 = !embedded || facts.has("cles_khr_int64") || facts.has("cl_khr_fp64") ||
               facts.optional<cl_uint>(CL_DEVICE_ADDRESS_BITS) == 64,
      .rounds_toward_zero = (fp32 & CL_FP_ROUND_TO_NEAREST) == 0 && (fp32 & CL_FP_ROUND_TO_ZERO) != 0,
      .denormals = (fp32 & CL_FP_DENORM) != 0,
      .embedded_profile = embedded,
      // Only NVIDIA's driver says whether there is one.
      .watchdog = is_gpu && facts.from<cl_bool>("cl_nv_device_attribute_query",
                                                CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != CL_FALSE,
      .is_simulator = without_padding(platform.getInfo<CL_PLATFORM_NAME>()) == "Oclgrind",
      .images = facts.required<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != 0,
      .unified_memory = is_cpu || facts.optional<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .c_version = c_version_of(text(CL_DEVICE_OPENCL_C_VERSION)),
      .c_versions = c_versions_of(facts),
      .extensions =
          text(CL_DEVICE_EXTENSIONS) + " " + without_padding(platform.getInfo<CL_PLATFORM_EXTENSIONS>()),
  };
}

class OpenClBackend final : public Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    std::vector<cl::Platform> platforms;
    if (const cl_int code = cl::Platform::get(&platforms); code != CL_PLATFORM_NOT_FOUND_KHR) {
      check(code, "clGetPlatformIDs");
    }
    // The loader drops a driver that does not load without a word. Loading it here throws the reason.
    const auto library = os::variable(os::icd::chosen_variable);
    const std::string driver_file = library ? os::Library(*library).file() : "";
    if (platforms.empty()) throw Unsupported("the driver offers no platform");
    for (const auto& platform : platforms) {
      if (without_padding(platform.getInfo<CL_PLATFORM_NAME>()) == "Portable Computing Language")
        require_writable_pocl_cache();
      std::vector<cl::Device> found;
      if (const cl_int code = platform.getDevices(CL_DEVICE_TYPE_ALL, &found); code != CL_DEVICE_NOT_FOUND) {
        check(code, "clGetDeviceIDs");
      }
      for (const auto& device : found) add(platform, device, driver_file);
    }
    if (devices_.empty() && has_failed_) throw DriverError(join(unusable_, "; "));
    if (devices_.empty() && !unusable_.empty()) throw Unsupported(join(unusable_, "; "));
    if (devices_.empty()) {
      throw Unsupported("the platform '" + without_padding(platforms[0].getInfo<CL_PLATFORM_NAME>()) +
                        "' has no device");
    }
    return infos_;
  }

  std::unique_ptr<Device> open(size_t index) override {
    return open_device(devices_.at(index)(), infos_.at(index));
  }

  std::unique_ptr<Peers> open_peers(const std::vector<uint64_t>& indices, size_t bytes) override {
    return opencl::open_peers(mapped(indices, [&](size_t index) { return devices_.at(index)(); }), bytes);
  }

  std::vector<std::string> unusable() const override { return unusable_; }

 private:
  void add(const cl::Platform& platform, const cl::Device& device, const std::string& driver_file) {
    try {
      infos_.emplace_back(info_of(platform, device)).driver_file = driver_file;
    } catch (const std::runtime_error& reason) {
      const std::string name = without_padding(device.getInfo<CL_DEVICE_NAME>());
      unusable_.push_back((name.empty() ? "a device" : name) + " is left out: " + reason.what());
      has_failed_ |= dynamic_cast<const Unsupported*>(&reason) == nullptr;
      return;
    }
    nvml::complete(infos_.back());
    devices_.push_back(device);
  }

  std::vector<std::string> unusable_;
  bool has_failed_ = false;
  std::vector<cl::Device> devices_;
  std::vector<DeviceInfo> infos_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<OpenClBackend>(); }

}  // namespace clgauge::opencl
