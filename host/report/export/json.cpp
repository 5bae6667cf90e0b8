// A report's figures as JSON. docs/file-formats.md describes the fields.

#include <algorithm>

#include "analysis/headlines.hpp"
#include "analysis/scores.hpp"
#include "report/review/sections.hpp"
#include "results/readings.hpp"
#include "results/result_fields.hpp"

namespace clgauge {

void fields(const JsonOut& out, const Score& score) {
  out.required("value", score.value);
  const JsonOut withheld = out.member("withheld");
  if (score.withheld != Withheld::no) {
    withheld.write(std::string(score.withheld == Withheld::failure ? "failure" : "too_few_cases"));
  }
  out.required("cases", score.cases);
  out.required("reference_cases", score.reference_cases);
}

namespace {

void write_result(const JsonOut& out, const RunSet& run_set, const DeviceRun& device_run,
                  const Result& result) {
  out.required("case", device_run.benchmarks.label(result.bench_case));
  out.write(result.bench_case);
  out.required("revision", result.revision);
  out.required("status", result.status);
  out.required("message", result.message);
  summary_fields(out, result);
  out.required("unit", result.unit);
  out.required("higher_is_better", result.higher_is_better);
  out.required("rounds", result.rounds.size());
  out.required("answer", result.answer);
  out.required("tuned", result.tuned);
  out.required("disturbed", result.disturbed);
  out.required("throttled", result.throttled());
  out.required("limit", result.limit);
  out.required("share_of_limit", result.share_of_limit());
  out.required("speed_up_over_cpu", speed_up_over_cpu(device_run, result));
  out.required("relative_speed", relative_speed(run_set, device_run, result));
  out.required("sustained", sustained_value(result));
  out.required("work_per_joule", work_per_joule(result));
  out.required("telemetry", median_telemetry(result));
}

void write_run(const JsonOut& out, const DeviceRun& device_run) {
  const RunInfo& run = device_run.run;
  out.required("host", run.host);
  out.required("label", run.label);
  out.required("tags", run.tags);
  out.required("suite", run.suite);
  out.required("started", run.started);
  out.required("tool_version", run.tool_version);
  out.required("complete", device_run.complete);
}

void write_device_run(const JsonOut& out, const RunSet& run_set, const DeviceRun& device_run,
                      const std::vector<Scores>& all) {
  out.required("key", device_run.key);
  out.required("label", device_run.label);
  out.write(device_run.device);
  write_run(out.member("run"), device_run);
  const JsonOut scores = out.member("scores");
  if (const auto its = std::ranges::find(all, &device_run, &Scores::device_run);
      its != all.end() && !its->suite.empty()) {
    scores.required("reference", its->suite);
    scores.required("summaries", its->summaries);
    scores.required("categories", its->of_fields);
  }
  const JsonOut results = out.member("results");
  for (const auto& [bench_case, result] : device_run.results)
    write_result(results.item(), run_set, device_run, result);
}

void write_physical_device(const JsonOut& out, const PhysicalDevice& device) {
  out.required("name", device.name());
  for (const DeviceRun* device_run : device.device_runs) out.member("devices").item().write(device_run->key);
  out.list("figures", headlines_of(device), [](const JsonOut& figure, const Headline& headline) {
    const Result& result = *headline.result;
    figure.required("name", headline.name);
    figure.required("device", headline.device_run->key);
    figure.required("case", headline.device_run->benchmarks.label(result.bench_case));
    figure.required("status", result.status);
    figure.required("value", result.value());
    figure.required("unit", result.unit);
    figure.required("share_of_limit", result.share_of_limit());
  });
}

}  // namespace

std::string run_set_json(const RunSet& run_set, const std::string& title) {
  const std::vector<Scores> all = scores_of(run_set);
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    root.required("format", std::string("clgauge-report"));
    root.required("version", 1);
    root.required("title", title);
    const JsonOut baseline = root.member("relative_to");
    if (run_set.baseline() != nullptr) baseline.write(run_set.baseline()->key);
    for (const PhysicalDevice& device : physical_devices(run_set)) {
      write_physical_device(root.member("summaries").item(), device);
    }
    for (const DeviceRun& device_run : run_set.device_runs())
      write_device_run(root.member("devices").item(), run_set, device_run, all);
  });
}

}  // namespace clgauge
