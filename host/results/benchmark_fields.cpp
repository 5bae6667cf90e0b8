#include <algorithm>
#include <array>

#include "results/result_fields.hpp"

namespace clgauge {
namespace {

constexpr std::array<std::string_view, 3> role_names{"problem", "setting", "threads"};

/// A flag is written only if it is true.
void flag(const JsonIn& in, const std::string& key, bool& value) { in.optional(key, value); }
void flag(const JsonOut& out, const std::string& key, bool value) {
  if (value) out.required(key, value);
}

}  // namespace

void fields(const JsonOut& out, AxisRole role) { out.write(role_names.at(static_cast<size_t>(role))); }

void fields(const JsonIn& in, AxisRole& role) {
  std::string name;
  in.read(name);
  const auto* const found = std::ranges::find(role_names, name);
  if (found == role_names.end()) in.reject("must be problem, setting or threads");
  role = static_cast<AxisRole>(found - role_names.begin());
}

void fields(const auto& io, MaybeConst<AxisInfo> auto& axis) {
  io.required("name", axis.name);
  io.required("role", axis.role);
  io.optional("default", axis.default_value);
  flag(io, "in_bytes", axis.in_bytes);
  flag(io, "hidden_when_default", axis.hidden_when_default);
  flag(io, "numbers_cases", axis.numbers_cases);
}

void fields(const auto& io, MaybeConst<VariantRole> auto& role) {
  named(io, role, std::array<std::string_view, 3>{"plain", "candidate", "reference_kernel"});
}

void fields(const auto& io, MaybeConst<VariantInfo> auto& variant) {
  io.required("name", variant.name);
  flag(io, "from_library", variant.from_library);
  io.optional("axes", variant.axes);
  io.optional("role", variant.role);
}

void fields(const auto& io, MaybeConst<BenchmarkInfo> auto& benchmark) {
  io.required("id", benchmark.id);
  io.optional("summary", benchmark.summary);
  io.optional("axes", benchmark.axes);
  io.optional("variants", benchmark.variants);
  io.optional("suite_problems", benchmark.suite_problems);
}

void fields(const JsonIn& in, BenchmarkTable& table) {
  in.each_item([&](const JsonIn& item) {
    BenchmarkInfo benchmark;
    item.read(benchmark);
    if (table.find(benchmark.id) != nullptr) item.reject("has the id of an earlier benchmark");
    table.add(benchmark);
  });
}

void fields(const JsonOut& out, const BenchmarkTable& table) {
  out.make_array();
  for (const auto& [id, benchmark] : table.by_id()) out.item().write(benchmark);
}

}  // namespace clgauge
