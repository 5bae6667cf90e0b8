#include "user/generated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "core/run.hpp"

namespace clgauge::user {

size_t input_sets_of(const Test& test) {
  return std::ranges::any_of(test.parameters, [](const Parameter& each) { return each.random.has_value(); })
             ? 4
             : 1;
}

ArraySpec array_for(const Parameter& parameter, const Job& job, const std::string& test) {
  ArraySpec spec{parameter.name, ArraySpec::Role::input, scalar_of<uint8_t>, parameter.bytes};
  if (parameter.is_scratch) spec.role = ArraySpec::Role::scratch;
  if (parameter.expect) spec.role = ArraySpec::Role::output;
  const auto& data = parameter.expect ? std::optional(parameter.expect->data) : parameter.in;
  if (data || parameter.random) {
    spec.type = data ? data->type : parameter.random->type;
    spec.shape = parameter.bytes / spec.type.bytes;
  }
  if (data && (data->shape.size() == 2 || data->shape.size() == 3)) spec.shape.sides = data->shape;
  spec.key = fmt::format("{} {} {} {}", job.bench_case.benchmark, job.revision, test, parameter.name);
  if (parameter.in) spec.make = [read = parameter.in->read](std::span<std::byte> to) { read(0, to); };
  if (const auto& generated = parameter.random) {
    const Random random{Random{Random{job.seed}.bits(stable_hash(parameter.name))}.bits(job.round)};
    spec.key += fmt::format(" {} {} {}", random.seed, generated->low, generated->high);
    spec.make_set = [generated = *generated, random](size_t set, std::span<std::byte> to) {
      fill_set(to, generated, random, set);
    };
  }
  return spec;
}

void fill_set(std::span<std::byte> to, const Generated& generated, Random random, size_t set) {
  const Random usual{random.bits(set / 2 * 2)};
  const Random other{random.bits(set)};
  const uint64_t one_in = set % 4 == 1 ? 32 : 1024;
  visit(generated.type, [&]<class T>(T) {
    auto* values = reinterpret_cast<T*>(to.data());
    const size_t count = to.size() / sizeof(T);
    const size_t surely = other.bits(count) % count;
    const double width = generated.high - generated.low + (std::is_integral_v<T> ? 1 : 0);
#pragma omp parallel for schedule(static) if (count > 16384)
    for (size_t i = 0; i < count; ++i) {
      const bool is_redrawn = set % 2 == 1 && (other.bits(i) % one_in == 0 || i == surely);
      const double value = generated.low + width * (is_redrawn ? other : usual).fraction(i);
      values[i] = static_cast<T>(std::is_integral_v<T> ? std::min(std::floor(value), generated.high) : value);
    }
  });
}

std::filesystem::path reference_file(const Job& job, const Parameter& output, size_t set) {
  return std::filesystem::path(job.reference_dir) / fmt::format("{}.{}", output.name, set);
}

void require_small_enough(const DeviceInfo& device, const Test& test) {
  constexpr size_t most_bytes = 1 << 20;
  size_t bytes = 0;
  for (const Parameter& parameter : test.parameters) bytes += parameter.bytes;
  Run::require(!device.is_simulator || bytes <= most_bytes,
               "a simulator gets only the sizes whose arrays take 1 MiB or less");
}

}  // namespace clgauge::user
