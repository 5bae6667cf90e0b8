#include "device/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/sm_90a.hpp"
#include "os/paths.hpp"
#include "results/backends.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

/// Contraction is off (OpenCL's prelude has the pragma) unless a kernel file turns it on. OpenCL C has no
/// pragma for flushing denormal numbers, so a file asks for that with a macro.
std::vector<std::string> language_options(const std::string& backend, const std::string& text) {
  BackendFacts facts = backend_facts(backend);
  const bool contracts = text.find("\n#pragma OPENCL FP_CONTRACT ON") != std::string::npos;
  std::ranges::copy(contracts ? facts.with_contraction : facts.without_contraction,
                    std::back_inserter(facts.build_options));
  if (text.find("\n#define DENORMALS_AS_ZERO\n") != std::string::npos) {
    facts.build_options.push_back(facts.denormals_as_zero);
  }
  return facts.build_options;
}

}  // namespace

std::string KernelSource::key() const { return stable_hash_hex(text) + " " + join(options, " "); }

bool KernelSource::has_specific_target() const { return needs_sm_90a(text); }

KernelSource KernelFiles::source(const std::string& backend, const std::string& file, const std::string& name,
                                 const Defines& defines) const {
  KernelSource source{file, name};
  for (const std::string& part : {"prelude/" + backend + ".h", file}) {
    auto [text, files] = expand(part);
    source.text += text;
    source.from_user |= std::ranges::any_of(files, [&](const fs::path& each) { return is_users(each); });
  }
  source.options = language_options(backend, source.text);
  for (const auto& [macro, value] : defines) source.options.push_back(fmt::format("-D{}={}", macro, value));
  if (defines.contains(opt_in_macro)) source.opt_in_local_bytes = std::stoul(defines.at(opt_in_macro));
  return source;
}

Expanded KernelFiles::expand(const std::string& file) const {
  const auto find = [&](const std::string& name, bool in_quotes,
                        const SourceFile&) -> std::optional<SourceFile> {
    if (!in_quotes) return std::nullopt;
    return SourceFile{
        (!user_folder_.empty() && fs::exists(user_folder_ / name) ? user_folder_ : paths::kernels()) / name,
        name};
  };
  const SourceFile first = find(file, true, {}).value_or(SourceFile{});
  Expanded expanded = expand_includes(read_text(first.path), first, find);
  expanded.included.push_back(first.path);
  return expanded;
}

bool KernelFiles::is_users(const fs::path& file) const {
  return !user_folder_.empty() && file.string().starts_with((user_folder_ / "").string());
}

std::set<fs::path> KernelFiles::replaced() const {
  std::set<fs::path> files;
  for (const fs::path& own : fs::recursive_directory_iterator(paths::kernels())) {
    const fs::path name = own.lexically_relative(paths::kernels());
    if (std::error_code absent; !fs::is_regular_file(user_folder_ / name, absent)) continue;
    files.insert(user_folder_ / name);
    try {
      std::ranges::copy_if(expand(name.generic_string()).included, std::inserter(files, files.end()),
                           [&](const fs::path& each) { return is_users(each); });
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the cases that need it will report it.
    }
  }
  return files;
}

void KernelFiles::validate() const {
  if (user_folder_.empty()) return;
  if (!fs::is_directory(user_folder_)) {
    throw InputError("--kernel-dir: " + user_folder_.string() + " is not a folder");
  }
  if (!replaced().empty()) return;
  throw InputError(
      fmt::format("--kernel-dir: {} replaces no kernel. Lay it out like {}: math/gemm.cl, for example",
                  user_folder_.string(), paths::kernels().string()));
}

}  // namespace clgauge
