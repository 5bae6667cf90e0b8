#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "user/readers.hpp"
#include "user/source_file.hpp"

namespace clgauge::user {
namespace fs = std::filesystem;

namespace {

std::string ending_of(const fs::path& file) { return lower_case(file.extension().string()); }

/// Results may be far larger than a manifest.
bool holds_results(const fs::path& file) {
  const os::SeekableFile whole(file);
  std::string start(std::min<size_t>(whole.size(), 128), '\0');
  whole.read(0, std::as_writable_bytes(std::span{start}));
  return utf8_text(start).find(R"("clgauge-results")") != std::string::npos;
}

/// A misspelt `format` must not hide a manifest, so its other fields count too.
bool resembles_manifest(const JsonIn& root) {
  if (!root.is_object()) return false;
  const std::array fields{"source", "kernel", "global", "arguments", "candidates", "reference"};
  if (std::ranges::count_if(fields, [&](const char* key) { return root.find(key).has_value(); }) >= 3)
    return true;
  const auto format = root.find("format");
  std::string name;
  if (format && format->is_string()) format->read(name);
  return name == manifest_format;
}

bool is_manifest(const fs::path& file) {
  // The shell makes the file of `> out.json` before clgauge starts.
  if (std::error_code absent; fs::equivalent(file, "/dev/stdout", absent) || holds_results(file))
    return false;
  bool resembles = false;
  JsonIn::parse(read_text(file), file.string(),
                [&](const JsonIn& root) { resembles = resembles_manifest(root); });
  return resembles;
}

bool describes_a_kernel(const fs::path& file) {
  const std::string ending = ending_of(file);
  try {
    if (ending == ".json") return is_manifest(file);
    if (ending == ".cl") return has_piglit_header(read_text(file));
    if (ending.empty() && !fs::exists(file)) throw InputError(file.string() + " is a broken link");
  } catch (const std::runtime_error& error) {
    throw InputError(error.what() + std::string(". If it describes no kernel, move it out of the folder"));
  }
  return ending == ".program_test";
}

}  // namespace

UserKernel read_kernel(const fs::path& file) {
  if (ending_of(file) == ".program_test") return read_piglit_test(file);
  if (ending_of(file) != ".cl") return read_manifest(file);
  if (has_piglit_header(read_text(file))) return read_piglit_test(file);
  throw InputError(file.string() +
                   " has no piglit header. Describe its arguments in a manifest, and name that file instead");
}

std::set<fs::path> kernels_in(const fs::path& folder) {
  std::set<fs::path> files = os::files_under(folder, [](const fs::path& entry) {
    // The evidence of a failure holds a copy of its source.
    return !entry.filename().string().starts_with('.') && entry.extension() != ".failures";
  });
  std::erase_if(files, std::not_fn(describes_a_kernel));
  if (files.empty()) throw InputError(folder.string() + " holds no manifest and no piglit test");
  return files;
}

}  // namespace clgauge::user
