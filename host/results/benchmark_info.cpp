#include "results/benchmark_info.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace clgauge {
namespace {

template <class Info>
const Info* find_named(const std::vector<Info>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Info::name);
  return found != all.end() ? &*found : nullptr;
}

std::string text_of(const AxisInfo& axis, const Value& value) {
  const auto* number = std::get_if<int64_t>(&value);
  return axis.in_bytes && number != nullptr ? bytes_text(*number) : to_string(value);
}

}  // namespace

void BenchmarkTable::add(const BenchmarkInfo& benchmark) {
  std::vector<VariantInfo>& variants = by_id_.try_emplace(benchmark.id, benchmark).first->second.variants;
  for (const VariantInfo& variant : benchmark.variants) {
    if (find_named(variants, variant.name) == nullptr) variants.push_back(variant);
  }
}

const VariantInfo* BenchmarkTable::variant_of(const Case& bench_case) const {
  const BenchmarkInfo* benchmark = find(bench_case.benchmark);
  return benchmark != nullptr ? find_named(benchmark->variants, bench_case.variant) : nullptr;
}

const AxisInfo* BenchmarkTable::find_axis(const std::string& benchmark, const std::string& name) const {
  const BenchmarkInfo* known = find(benchmark);
  if (known == nullptr) return nullptr;
  if (const AxisInfo* axis = find_named(known->axes, name)) return axis;
  for (const VariantInfo& variant : known->variants) {
    if (const AxisInfo* axis = find_named(variant.axes, name)) return axis;
  }
  return nullptr;
}

const AxisInfo* BenchmarkTable::numbering_axis(const Case& bench_case) const {
  for (const auto& [name, value] : bench_case.params) {
    if (const AxisInfo* axis = find_axis(bench_case.benchmark, name); axis != nullptr && axis->numbers_cases)
      return axis;
  }
  return nullptr;
}

AxisRole BenchmarkTable::role_of(const std::string& benchmark, const std::string& param) const {
  if (is_kernel_parameter(param)) return AxisRole::setting;
  if (const AxisInfo* axis = find_axis(benchmark, param)) return axis->role;
  return param == "threads" ? AxisRole::threads : AxisRole::problem;
}

Case BenchmarkTable::problem_of(const Case& bench_case) const {
  Case problem{bench_case.benchmark, "", bench_case.params};
  std::erase_if(problem.params, [&](const auto& param) {
    return role_of(bench_case.benchmark, param.first) != AxisRole::problem;
  });
  return problem;
}

Case BenchmarkTable::without_settings(const Case& bench_case) const {
  return {bench_case.benchmark, bench_case.variant, problem_of(bench_case).params};
}

bool BenchmarkTable::is_in_suite(const Case& bench_case, const std::string& suite) const {
  const BenchmarkInfo* benchmark = find(bench_case.benchmark);
  return benchmark != nullptr && benchmark->suite_problems.contains(suite) &&
         std::ranges::count(benchmark->suite_problems.at(suite), problem_of(bench_case).params) > 0;
}

std::string BenchmarkTable::value_text(const std::string& benchmark, const std::string& name,
                                       const Value& value) const {
  const AxisInfo* axis = find_axis(benchmark, name);
  return axis != nullptr ? text_of(*axis, value) : to_string(value);
}

std::string BenchmarkTable::params_label(const Case& bench_case) const {
  Params rest = bench_case.params;
  std::vector<std::string> words;
  const auto add_words = [&](const std::vector<AxisInfo>& axes) {
    for (const AxisInfo& axis : axes) {
      const auto param = rest.extract(axis.name);
      if (!param || (axis.hidden_when_default && axis.default_value == param.mapped())) continue;
      words.push_back(axis.name + "=" + text_of(axis, param.mapped()));
    }
  };
  if (const BenchmarkInfo* benchmark = find(bench_case.benchmark)) add_words(benchmark->axes);
  if (const VariantInfo* variant = variant_of(bench_case)) add_words(variant->axes);
  for (const auto& [name, value] : rest) words.push_back(name + "=" + to_string(value));
  return join(words, " ");
}

std::string BenchmarkTable::label(const Case& bench_case) const {
  std::string text = trimmed(bench_case.benchmark + " " + params_label(bench_case));
  if (bench_case.variant != "portable" && bench_case.variant != "reference") {
    text += " [" + bench_case.variant + "]";
  }
  return printable(text);
}

}  // namespace clgauge
