#include "core/measure/dump.hpp"

#include "base/text.hpp"
#include "os/files.hpp"
#include "picture/codecs.hpp"
#include "picture/npy.hpp"

namespace clgauge {
namespace {

/// `read` hands the array's bytes to its argument, in pieces.
void write_array(std::filesystem::path file, const ArraySpec& spec,
                 const std::function<void(const Workbench::Reader&)>& read) {
  const auto& sides = spec.shape.sides;
  NpyWriter npy(file, spec.type, sides);
  std::vector<uint8_t> pixels;
  read([&](std::span<const std::byte> piece) {
    npy.append(piece);
    const auto* first = reinterpret_cast<const uint8_t*>(piece.data());
    if (spec.is_picture()) pixels.insert(pixels.end(), first, first + piece.size());
  });
  if (spec.is_picture()) write_png(file.replace_extension(".png"), {sides[1], sides[0], std::move(pixels)});
}

}  // namespace

std::string contents_file(const ArraySpec& spec) {
  return spec.name + (spec.is_restored() ? ".before.npy" : ".npy");
}

std::string expected_file(const ArraySpec& spec) { return spec.name + ".expected.npy"; }

void dump(const std::filesystem::path& folder, std::deque<Array>& arrays, const Array& output,
          std::span<const std::byte> expected) {
  std::filesystem::create_directories(folder);
  for (Array& array : arrays) {
    if (!array.spec().has_contents()) continue;
    write_array(folder / contents_file(array.spec()), array.spec(),
                [&](const auto& use) { use(array.contents()); });
  }
  write_array(folder / (output.spec().name + ".npy"), output.spec(),
              [&](const auto& use) { output.read(use); });
  if (expected.empty()) return;
  ArraySpec spec = output.spec();
  if (expected.size() != spec.bytes()) spec.shape = expected.size() / spec.type.bytes;
  write_array(folder / expected_file(spec), spec, [&](const auto& use) { use(expected); });
}

void dump(const std::filesystem::path& folder, const std::deque<Kernel>& kernels) {
  std::map<std::string, size_t> namesakes;
  for (const auto& [source, program] : kernels) {
    if (program == nullptr) continue;
    const size_t earlier = namesakes[source.name]++;
    const std::string name = source.name + (earlier > 0 ? "." + std::to_string(earlier + 1) : "");
    os::replace_file(folder / (name + (source.is_cuda_cpp() ? ".cu" : ".cl")),
                     {"// Built with: " + join(source.options, " ") + "\n", source.text});
    if (const std::string binary = program->binary(); !binary.empty())
      os::replace_file(folder / (name + ".bin"), {binary});
  }
}

}  // namespace clgauge
