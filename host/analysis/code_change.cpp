#include "analysis/code_change.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/containers.hpp"
#include "base/text.hpp"

namespace clgauge {
namespace {

void add_figure(std::vector<std::string>& changes, const char* name, std::optional<uint64_t> before,
                std::optional<uint64_t> after, const char* unit) {
  if (before && after && before != after)
    changes.push_back(fmt::format("{} {} to {}{}", name, *before, *after, unit));
}

std::string compile_times(const Result& before, const Result& after) {
  const double* old_time = find_in(before.rounds.front().cold_start, "compile");
  const double* new_time = find_in(after.rounds.front().cold_start, "compile");
  return old_time != nullptr && new_time != nullptr
             ? fmt::format("; compiling took {:.2f} s, and takes {:.2f}", *old_time, *new_time)
             : "";
}

}  // namespace

std::string_view to_string(CodeChange::Kind kind) {
  return std::array{"unknown", "same", "changed"}.at(static_cast<size_t>(kind));
}

CodeChange code_change(const Result& before, const Result& after, bool same_driver, bool same_version) {
  if (before.code.empty() || before.kernel_parameters != after.kernel_parameters ||
      !std::ranges::equal(before.code, after.code, {}, &KernelCode::name, &KernelCode::name)) {
    return {};
  }
  const bool same_build =
      same_driver &&
      std::ranges::equal(before.kernels, after.kernels, [](const auto& one, const auto& other) {
        return one.source_hash == other.source_hash && one.build_options == other.build_options;
      });
  std::vector<std::string> kernels;
  bool is_known = true;
  for (size_t i = 0; i < before.code.size(); ++i) {
    const KernelCode& old_code = before.code[i];
    const KernelCode& new_code = after.code[i];
    std::vector<std::string> changes;
    add_figure(changes, "registers", old_code.registers, new_code.registers, "");
    add_figure(changes, "private memory", old_code.private_bytes, new_code.private_bytes, " B");
    add_figure(changes, "local memory", old_code.local_bytes, new_code.local_bytes, " B");
    const bool has_hashes = !old_code.binary_hash.empty() && !new_code.binary_hash.empty();
    const bool differs = has_hashes && old_code.binary_hash != new_code.binary_hash;
    if (changes.empty() && (!differs || same_build)) {
      // Another driver may make other machine code of the same PTX.
      is_known &= has_hashes && !differs && (same_version || !new_code.is_intermediate);
      continue;
    }
    add_figure(changes, "size", old_code.binary_bytes, new_code.binary_bytes, " B");
    add_once(kernels, new_code.name + (changes.empty() ? "" : " (" + join(changes, ", ") + ")"));
  }
  if (!kernels.empty())
    return {CodeChange::Kind::changed,
            "the code changed in " + join(kernels, " and ") + compile_times(before, after)};
  return is_known ? CodeChange{CodeChange::Kind::same, "same machine code"} : CodeChange{};
}

}  // namespace clgauge
