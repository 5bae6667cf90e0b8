#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clgauge {

/// What only some devices can do.
enum class Feature { fp16, fp64, int64, images };

/// What a device reports of itself. Kernel parameters follow from these facts, never from the names.
struct DeviceInfo {
  std::string id;       ///< `opencl:0`; the supervisor numbers the devices.
  std::string backend;  ///< `opencl`, `cuda` or `cpu`.
  std::string type;     ///< `gpu`, `accelerator` or `cpu`.
  std::string name;
  std::string vendor;
  std::string driver;
  std::string driver_file;  ///< The ICD's library.
  std::string platform;
  std::string architecture;  ///< `sm_90` or `gfx90a`, where the driver says.
  std::optional<std::string> uuid;
  std::optional<std::string> pci;
  std::string serial;  ///< This and the VBIOS version are read only by `check`.
  std::string vbios;

  size_t compute_units = 1;
  size_t clock_mhz = 0;
  size_t memory_bytes = 0;
  double memory_gb_per_second = 0;  ///< In theory; 0 if unknown.
  size_t max_allocation_bytes = 0;
  size_t cache_bytes = 0;
  size_t local_memory_bytes = 0;
  size_t max_group_size = 1;
  /// In one dimension of a launch. No query gives it, so it is known only once a launch has been refused.
  size_t max_groups = SIZE_MAX;
  /// It cannot load kernels for an architecture-specific target, or with more local memory than it reports.
  /// That too is known only once it has been tried.
  bool refuses_specific_target = false;
  size_t alignment_bytes = 0;  ///< Of the start of a sub-buffer.
  /// The narrowest set of work-items that runs in lockstep; 0 if the device does not say.
  size_t simd_width = 0;
  /// The width of the vector registers that one work-item has; 4 where it has only scalars.
  size_t vector_bytes = 4;
  bool fp64 = false;
  bool fp16 = false;
  bool fma = false;  ///< Single-precision fma() is an instruction, and not a library routine.
  bool int64 = true;
  /// Of single-precision arithmetic. Otherwise it rounds to the nearest number.
  bool rounds_toward_zero = false;
  bool denormals = false;  ///< Single-precision arithmetic keeps them.
  bool embedded_profile = false;
  /// The system may reset the device if one command runs for long.
  bool watchdog = false;
  /// Oclgrind: it finds races and invalid accesses, and its times mean nothing.
  bool is_simulator = false;
  bool images = false;
  bool unified_memory = false;
  /// The version of OpenCL C that it reports: 12 for 1.2. 0 on other backends.
  size_t c_version = 0;
  /// All that an OpenCL 3 driver lists, which may be later than `c_version`.
  std::vector<uint64_t> c_versions;
  std::string extensions;  ///< Those of the device and of its platform, between spaces.

  bool is_cpu() const { return type == "cpu"; }
  /// Each work-item has the vector registers to itself. llvmpipe is a CPU runtime too, but it spreads a
  /// group's work-items over its vectors, as a GPU does.
  bool runs_items_in_turn() const { return is_cpu() && vector_bytes > 4; }
  /// `cpu:0`, which runs no kernels.
  bool is_host() const;
  bool has_extension(const std::string& extension) const {
    return (" " + extensions + " ").find(" " + extension + " ") != std::string::npos;
  }
  /// Throws Unsupported unless the device has it.
  void require(Feature feature) const;
};

/// Whether two backends or drivers list one card.
bool is_same_card(const DeviceInfo& one, const DeviceInfo& other);

/// One spelling for every backend, so that a card has the same identity in each. All zeros is no UUID.
std::optional<std::string> uuid_text(const std::array<uint8_t, 16>& bytes);
std::string pci_text(unsigned domain, unsigned bus, unsigned device, unsigned function);

}  // namespace clgauge
