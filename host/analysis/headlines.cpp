#include "analysis/headlines.hpp"

#include <algorithm>

namespace clgauge {
namespace {

struct Figure {
  std::string name;
  std::string short_name;
  std::string benchmark;
  Params params;
  std::string variant = "portable";  ///< Empty for any.
  bool takes_fastest = false;        ///< Of all its cases, since they are forms of one peak.
};

/// clgauge's own kernels, so that they mean the same for every vendor. Of figures with one name, the first
/// that a device has counts: without `intrinsic`, only a library reaches the matrix units.
const std::vector<Figure>& usual_figures() {
  static const std::vector<Figure> figures{
      {"fp32 FMA", "fp32", "fp32.fma", {}, "portable", true},
      {"fp64 FMA", "fp64", "fp64.fma", {}, "portable", true},
      {"GEMM fp32", "GEMM", "math.gemm", {{"type", "fp32"}}},
      {"matrix fp16", "matrix", "matrix.gemm", {{"type", "fp16"}}, "intrinsic"},
      {"matrix fp16", "matrix", "math.gemm", {{"type", "fp16"}}, ""},
      {"8B model, q4", "8B", "ai.model", {{"model", "8b"}, {"weights", "q4"}}},
      {"3B model, q4", "3B", "ai.model", {{"model", "3b"}, {"weights", "q4"}}},
      {"memory bandwidth", "memory", "memory.read", {{"stride", 1}, {"offset", 0}}},
      {"host to device", "h2d", "transfer.h2d", {{"host", "pinned"}}},
      {"device to host", "d2h", "transfer.d2h", {{"host", "pinned"}}}};
  return figures;
}

bool fits(const Figure& figure, const Case& bench_case) {
  return bench_case.benchmark == figure.benchmark &&
         (figure.variant.empty() || bench_case.variant == figure.variant) &&
         std::ranges::all_of(figure.params,
                             [&](const auto& param) { return bench_case.has(param.first, param.second); });
}

/// Of a sweep, the suite's own case counts, and otherwise the largest: a small one would measure a cache.
auto rank_of(const Figure& figure, const DeviceRun& device_run, const Row& row, const Result& result) {
  const Params& params = row.bench_case.params;
  const Value size = params.contains("bytes") ? params.at("bytes")
                     : params.contains("n")   ? params.at("n")
                                              : 0;
  return std::tuple{
      is_failure(result.status),
      result.speed() > 0,
      row.bench_case.variant == "portable",
      figure.takes_fastest || device_run.benchmarks.is_in_suite(row.bench_case, device_run.main_suite()),
      device_run.has_default_settings(row),
      size,
      result.speed()};
}

std::optional<Headline> headline_of(const DeviceRun& device_run, const Figure& figure) {
  const Row* best = nullptr;
  for (const auto& [row, result] : device_run.rows) {
    if (!fits(figure, row.bench_case) || result->is_unreached()) continue;
    if (best == nullptr || rank_of(figure, device_run, row, *result) >
                               rank_of(figure, device_run, *best, *device_run.find(*best)))
      best = &row;
  }
  if (best == nullptr) return std::nullopt;
  const bool is_usual = figure.name != figure.benchmark &&
                        device_run.benchmarks.is_in_suite(best->bench_case, "standard") &&
                        best->bench_case.params == device_run.benchmarks.problem_of(best->bench_case).params;
  return Headline{figure.name, figure.short_name, &device_run, device_run.find(*best), is_usual};
}

std::vector<Headline> headlines_of(const PhysicalDevice& device, const std::vector<Figure>& figures) {
  const auto weight = [](const Headline& headline) {
    return std::pair{is_failure(headline.result->status), headline.result->speed() > 0};
  };
  std::vector<Headline> headlines;
  for (const Figure& figure : figures) {
    std::optional<Headline> chosen;
    for (const DeviceRun* device_run : device.device_runs) {
      const auto its = headline_of(*device_run, figure);
      if (its && (!chosen || weight(*its) > weight(*chosen))) chosen = its;
    }
    if (!chosen) continue;
    if (headlines.empty() || headlines.back().name != figure.name) {
      headlines.push_back(*chosen);
    } else if (headlines.back().result->status == Status::unsupported) {
      headlines.back() = *chosen;
    }
  }
  return headlines;
}

}  // namespace

bool is_headline(const Case& bench_case) {
  return std::ranges::any_of(usual_figures(), [&](const Figure& figure) {
    return !figure.variant.empty() && fits(figure, bench_case);
  });
}

std::vector<Headline> headlines_of(const PhysicalDevice& device) {
  if (device.lead().only_checked()) return {};
  std::vector<Headline> headlines = headlines_of(device, usual_figures());
  if (!headlines.empty()) return headlines;

  constexpr size_t most_figures = 7;
  std::vector<Figure> figures;
  for (const auto& [bench_case, result] : device.lead().results) {
    const std::string& id = bench_case.benchmark;
    if (!result.is_unreached() && figures.size() < most_figures &&
        (figures.empty() || figures.back().benchmark != id)) {
      figures.push_back({id, id.substr(id.find('.') + 1), id, {}, ""});
    }
  }
  return headlines_of(device, figures);
}

}  // namespace clgauge
