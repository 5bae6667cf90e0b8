#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "device/kernel_includes.hpp"

namespace clgauge {

using Defines = std::map<std::string, std::string>;

/// Defined for a kernel that takes more local memory than its device reports. See cl/matrix/local_memory.h.
constexpr const char* opt_in_macro = "OPT_IN_LOCAL_BYTES";

/// All that a compiler is given for one kernel.
struct KernelSource {
  std::string file;  ///< Within the kernel folder: `math/gemm.cl`.
  std::string name;
  std::string text;  ///< The backend's prelude, then the file, with its includes put in.
  std::vector<std::string> options;
  bool from_user = false;         ///< It is not, or not all, clgauge's own.
  size_t opt_in_local_bytes = 0;  ///< The value of `opt_in_macro`.

  bool is_cuda_cpp() const { return file.ends_with(".cu"); }
  /// Names what is compiled: kernels of one file with the same options share it.
  std::string key() const;
  /// Whether it has instructions that the compiler's usual target lacks.
  bool has_specific_target() const;
};

/// Reads kernel files: from the user's folder where that has them, and else from clgauge's own.
class KernelFiles {
 public:
  explicit KernelFiles(std::filesystem::path user_folder = {}) : user_folder_(std::move(user_folder)) {}

  KernelSource source(const std::string& backend, const std::string& file, const std::string& name,
                      const Defines& defines) const;

  /// The files in the user's folder that replace clgauge's own, and those that they include.
  std::set<std::filesystem::path> replaced() const;
  /// Throws InputError unless the user's folder replaces at least one file.
  void validate() const;

 private:
  /// The file itself is the last of those included.
  Expanded expand(const std::string& file) const;
  bool is_users(const std::filesystem::path& file) const;

  std::filesystem::path user_folder_;
};

}  // namespace clgauge
