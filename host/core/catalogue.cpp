#include "core/catalogue.hpp"

#include <algorithm>

namespace clgauge {
namespace {

Catalogue& registered() {
  static Catalogue catalogue;
  return catalogue;
}

std::vector<AxisInfo> info_of(const std::vector<Axis>& axes, AxisRole role) {
  std::vector<AxisInfo> infos;
  for (const Axis& axis : axes) {
    const bool counts_cores = axis.name == "threads" || (axis.name == "ranks" && role == AxisRole::setting);
    infos.push_back({axis.name, counts_cores ? AxisRole::threads : role, axis.default_value, axis.in_bytes,
                     axis.hidden_when_default, axis.numbers_cases});
  }
  return infos;
}

}  // namespace

Registration::Registration(Benchmark benchmark) { registered().add(std::move(benchmark)); }

const Catalogue& Catalogue::built_in() { return registered(); }

void Catalogue::add(Benchmark benchmark) {
  if (benchmark.has_portable && benchmark.find_variant("portable") == nullptr) {
    benchmark.variants.insert(benchmark.variants.begin(), {.name = "portable"});
  }
  if (benchmark.opencl_only) benchmark.variants.front().backends = {"opencl"};
  if (benchmark.has_reference) {
    benchmark.variants.push_back({.name = "reference", .backends = {"cpu"}, .axes = {threads_axis()}});
  }
  BenchmarkInfo info{benchmark.id, benchmark.summary, info_of(benchmark.axes, AxisRole::problem)};
  for (Variant& variant : benchmark.variants) {
    for (const Feature feature : variant.needs) {
      std::erase_if(variant.backends, [&](const std::string& backend) {
        return std::ranges::count(backend_facts(backend).features, feature) == 0;
      });
    }
    info.variants.push_back(
        {variant.name, variant.from_library, info_of(variant.axes, AxisRole::setting), variant.role});
  }
  info_.add(info);
  by_id_.emplace(info.id, std::move(benchmark));
}

std::vector<const Benchmark*> Catalogue::listed() const {
  std::vector<const Benchmark*> benchmarks;
  for (const auto& [id, benchmark] : by_id_) {
    if (benchmark.body) benchmarks.push_back(&benchmark);
  }
  return benchmarks;
}

const Variant* Catalogue::variant_of(const Case& bench_case) const {
  const Benchmark* benchmark = find(bench_case.benchmark);
  return benchmark != nullptr ? benchmark->find_variant(bench_case.variant) : nullptr;
}

bool Catalogue::runs_on(const Case& bench_case, const std::string& backend) const {
  const Variant* variant = variant_of(bench_case);
  return variant != nullptr && variant->runs_on(backend);
}

}  // namespace clgauge
