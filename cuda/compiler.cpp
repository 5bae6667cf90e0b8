#include "cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cuda/libraries.hpp"
#include "device/sm_90a.hpp"
#include "os/process.hpp"

namespace clgauge::cuda {
namespace {

void check(nvrtcResult code, std::string_view call) {
  if (code != NVRTC_SUCCESS) {
    throw DriverError(fmt::format("{} failed with {}", call, NVRTC(nvrtcGetErrorString)(code)));
  }
}

std::pair<int, int> version_numbers() {
  std::pair<int, int> version;
  check(NVRTC(nvrtcVersion)(&version.first, &version.second), "nvrtcVersion");
  return version;
}

/// The newest architecture that NVRTC knows and the device can run.
int nearest_supported(int architecture) {
  int count = 0;
  check(NVRTC(nvrtcGetNumSupportedArchs)(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> known(count);
  check(NVRTC(nvrtcGetSupportedArchs)(known.data()), "nvrtcGetSupportedArchs");
  const auto newer = std::ranges::upper_bound(known, architecture);
  if (newer == known.begin()) {
    throw Unsupported(fmt::format("CUDA {} compiles for sm_{} and later, and the device is sm_{}",
                                  compiler_version(), known.front(), architecture));
  }
  return *std::prev(newer);
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 0;
  check(get_size(program, &size), "reading NVRTC's output");
  std::string bytes(size, '\0');
  check(get(program, bytes.data()), "reading NVRTC's output");
  return bytes;
}

/// Where `cuda_fp16.h` and the like are; empty if only the driver and NVRTC are installed.
std::string toolkit_headers() {
  const os::Environment environment = os::environment();
  for (const std::filesystem::path root :
       {os::value_of(environment, "CUDA_HOME"), os::value_of(environment, "CUDA_PATH"),
        std::string("/usr/local/cuda"), std::string("/usr")}) {
    if (std::error_code absent; !root.empty() && exists(root / "include/cuda_fp16.h", absent))
      return (root / "include").string();
  }
  return "";
}

/// See cl/prelude/nvrtc_libc.h.
constexpr std::array c_headers{"math.h",
                               "float.h",
                               "limits.h",
                               "stdint.h",
                               "stddef.h",
                               "stdio.h",
                               "stdlib.h",
                               "cmath",
                               "cfloat",
                               "climits",
                               "cstdint",
                               "cstddef",
                               "cstdio",
                               "cstdlib",
                               "cuda.h",
                               "cuda_runtime.h",
                               "device_launch_parameters.h"};

}  // namespace

Binary compile(const KernelSource& source, int architecture) {
  const int target = nearest_supported(architecture);
  const bool native = target == architecture;
  const bool is_specific = needs_sm_90a(source.text);
  if (is_specific && version_numbers() < first_cuda_for_sm_90a) {
    throw TargetRefused("CUDA " + compiler_version() + " is too old for clgauge's use of sm_90a");
  }
  const std::string text = uncovered(source.text);
  const std::string target_option =
      fmt::format("--gpu-architecture={}_{}{}", native ? "sm" : "compute", target, is_specific ? "a" : "");
  std::vector<const char*> options{target_option.c_str()};
  for (const auto& option : source.options) options.push_back(option.c_str());

  const std::string include_option = "-I" + (source.is_cuda_cpp() ? toolkit_headers() : "");
  if (include_option != "-I") options.push_back(include_option.c_str());

  nvrtcProgram program = nullptr;
  const std::vector<const char*> empty_files(source.is_cuda_cpp() ? c_headers.size() : 0, "");
  check(NVRTC(nvrtcCreateProgram)(&program, text.c_str(), source.file.c_str(),
                                  static_cast<int>(empty_files.size()), empty_files.data(), c_headers.data()),
        "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            NVRTC(nvrtcDestroyProgram));
  const char* symbol = source.name.c_str();
  if (source.is_cuda_cpp()) check(NVRTC(nvrtcAddNameExpression)(program, symbol), "nvrtcAddNameExpression");
  const nvrtcResult code =
      NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
  const std::string log = trimmed(fetch(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)));
  if (code != NVRTC_SUCCESS) {
    throw BuildFailure(fmt::format("nvrtcCompileProgram failed with {} for {}",
                                   NVRTC(nvrtcGetErrorString)(code), source.file),
                       log);
  }
  if (source.is_cuda_cpp())
    check(NVRTC(nvrtcGetLoweredName)(program, source.name.c_str(), &symbol), "nvrtcGetLoweredName");
  return {native ? fetch(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN))
                 : fetch(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)),
          log, symbol};
}

void require_supported(int architecture) { nearest_supported(architecture); }

std::string compiler_version() {
  const auto [major, minor] = version_numbers();
  return fmt::format("{}.{}", major, minor);
}

}  // namespace clgauge::cuda
