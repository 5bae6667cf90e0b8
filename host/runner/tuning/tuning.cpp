#include "runner/tuning/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "results/json_file.hpp"
#include "results/result_fields.hpp"
#include "user/user_kernels.hpp"

namespace clgauge {

void fields(const auto& io, MaybeConst<Tuning::Winner> auto& winner) {
  fields(io, winner.bench_case);
  io.required("revision", winner.revision);
  io.required("kernel_parameters", winner.kernel_parameters);
  io.optional("gain_percent", winner.gain_percent);
}

void fields(const auto& io, MaybeConst<Tuning::Model> auto& model) {
  io.required("backend", model.backend);
  io.required("name", model.name);
  io.optional("driver", model.driver);
  io.required("cases", model.cases);
}

namespace {

constexpr std::string_view format_name = "clgauge-tuning";
constexpr int64_t format_version = 1;

Tuning load_tuning(const std::filesystem::path& path) {
  Tuning tuning;
  load_json(path, format_name, format_version, [&](const JsonIn& root) {
    root.required("devices", tuning.devices);
    for (const Tuning::Model& model : tuning.devices) {
      for (const Tuning::Winner& winner : model.cases) {
        for (const auto& [name, value] : winner.kernel_parameters) {
          const Axis axis = Axis::kernel_parameter(name);
          if (!axis.accepts(value) && winner.bench_case.category() != user::category) {
            root.at("devices").reject("has a " + name + " that is not " + axis.allowed());
          }
        }
      }
    }
  });
  return tuning;
}

}  // namespace

std::string tuning_text(const Tuning& tuning) {
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    root.required("format", format_name);
    root.required("version", format_version);
    root.required("devices", tuning.devices);
  });
}

void apply_tuning(const std::filesystem::path& path, Results& results) {
  const Tuning tuning = load_tuning(path);
  RunInfo& run = results.run;
  run.tuning = absolute(path).string();
  for (const DeviceInfo& device : results.devices) {
    const auto model = std::ranges::find_if(tuning.devices, [&](const Tuning::Model& known) {
      return known.backend == device.backend && known.name == device.name;
    });
    if (model == tuning.devices.end()) continue;
    if (model->driver != device.driver) {
      run.warnings.push_back(device.id + " was tuned with driver " + model->driver);
    }
    for (Result& result : results.results) {
      const auto winner = std::ranges::find(model->cases, result.bench_case, &Tuning::Winner::bench_case);
      if (result.device != device.id || winner == model->cases.end() || winner->revision != result.revision) {
        continue;
      }
      result.kernel_parameters = winner->kernel_parameters;
      result.tuned = true;
    }
  }
  if (std::ranges::none_of(results.results, &Result::tuned)) {
    run.warnings.push_back(path.string() +
                           " has no parameters for these cases on these devices, so the defaults are used");
  }
}

std::vector<std::string> tuning_advice(const Catalogue& catalogue, const Results& results) {
  const auto lags = [&](const Result& result) {
    const Case& bench_case = result.bench_case;
    const auto is_problem_or_default = [&](const auto& param) {
      const AxisInfo* axis = results.benchmarks.find_axis(bench_case.benchmark, param.first);
      return axis != nullptr && (axis->role == AxisRole::problem || axis->default_value == param.second);
    };
    const bool has_defaults = !result.tuned && std::ranges::all_of(bench_case.params, is_problem_or_default);
    return bench_case.variant == "portable" && has_defaults && !result.disturbed &&
           results.benchmarks.is_in_suite(bench_case, "standard") &&
           result.share_of_limit().value_or(1) < 0.6 * catalogue.of(bench_case).usual_share;
  };
  std::vector<std::string> advice;
  for (const DeviceInfo& device : results.devices) {
    std::set<std::string> lagging;
    for (const Result& result : results.results) {
      if (result.device == device.id && lags(result)) lagging.insert(result.bench_case.benchmark);
    }
    if (lagging.empty()) continue;
    advice.push_back(fmt::format(
        "{0} is far below its hardware's limit in {1}, perhaps because the default kernel parameters do not "
        "suit "
        "it. Search for better ones, for run --tuning, with: clgauge tune {2} -d {0} -o tuning.json",
        device.id, counted(lagging.size(), "benchmark"), fmt::join(lagging, " ")));
  }
  return advice;
}

}  // namespace clgauge
