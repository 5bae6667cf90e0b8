#include "user/user_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/content_hash.hpp"
#include "base/text.hpp"
#include "os/paths.hpp"
#include "user/source_file.hpp"

namespace clgauge::user {
namespace {

constexpr size_t longest_name = 100;

std::string problem_text(const Parameter& parameter) {
  const ImageShape image = parameter.image.value_or(ImageShape{});
  return fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {}", static_cast<int>(parameter.kind),
      ContentHash{}.add(parameter.value).text(), parameter.local_bytes, parameter.sampler.normalized,
      parameter.sampler.addressing.code, parameter.sampler.filter.code, parameter.same_as, parameter.bytes,
      parameter.in ? parameter.in->hash() : "", image.width, image.order.code, image.type.code);
}

}  // namespace

Data Data::of(Scalar type, std::vector<std::byte> bytes) {
  const size_t count = bytes.size() / type.bytes;
  return {type, {count}, [bytes = std::move(bytes)](size_t offset, std::span<std::byte> to) {
            std::ranges::copy(std::span{bytes}.subspan(offset, to.size()), to.begin());
          }};
}

size_t Data::bytes() const {
  return std::accumulate(shape.begin(), shape.end(), type.bytes, std::multiplies{});
}

std::string Data::hash() const {
  constexpr size_t piece_bytes = 16 << 20;
  ContentHash hash;
  std::vector<std::byte> piece;
  for (size_t at = 0; at < bytes(); at += piece.size()) {
    piece.resize(std::min(piece_bytes, bytes() - at));
    read(at, piece);
    hash.add(piece);
  }
  return hash.text();
}

std::vector<std::byte> Data::all() const {
  std::vector<std::byte> contents(bytes());
  read(0, contents);
  return contents;
}

int UserKernel::revision() const {
  std::string text = fmt::format("{} {}", unit.name, work);
  if (problem) text = problem->definition;
  for (const Test& test : tests) {
    text += fmt::format(" {} {} {}", test.name, fmt::join(test.range.global, ","),
                        fmt::join(test.range.offset, ","));
    for (const Parameter& parameter : test.parameters) text += " " + problem_text(parameter);
  }
  return static_cast<int>(stable_hash(text) % 900'000'000) + 100'000'000;
}

KernelSource source_of(const UserKernel& kernel, const Test& test, const Params& macros,
                       const DeviceInfo& device) {
  const std::string options = options_with(kernel.build_options, macros);
  if (!kernel.is_cuda)
    return {kernel.source_name,
            test.kernel,
            kernel.source,
            {with_c_version(options, device, kernel.needs)},
            true};
  static const std::string prelude = read_text(paths::kernels() / "prelude/nvrtc_libc.h");
  return {kernel.source_name, test.kernel, prelude + kernel.source, words_of(options), true};
}

std::vector<Argument> arguments_of(const Test& test, const std::function<const Memory*(size_t)>& memory_of) {
  using Kind = Parameter::Kind;
  std::vector<Argument> arguments;
  for (const Parameter& parameter : test.parameters) {
    if (parameter.kind == Kind::memory || parameter.kind == Kind::same_memory) {
      arguments.push_back(
          {.memory = memory_of(parameter.kind == Kind::memory ? arguments.size() : parameter.same_as)});
    } else if (parameter.kind == Kind::local) {
      arguments.push_back({.size = parameter.local_bytes, .is_local = true});
    } else if (parameter.kind == Kind::sampler) {
      arguments.push_back({.sampler = &parameter.sampler});
    } else {
      arguments.push_back({.size = parameter.value.size(), .bytes = parameter.value.data()});
    }
  }
  return arguments;
}

std::string plain_name(std::string_view text, std::string_view extra) {
  std::string name;
  for (const char letter : text.substr(0, longest_name)) {
    const bool is_plain = (letter > 0 && std::isalnum(letter) != 0) || letter == '_' ||
                          extra.find(letter) != std::string_view::npos;
    if (is_plain || !name.ends_with('_')) name += is_plain ? letter : '_';
  }
  return name;
}

}  // namespace clgauge::user
