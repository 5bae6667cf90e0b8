#pragma once

// Runs for tests of reports, made from the H100 run that release 0.1.0 saved.

#include <algorithm>

#include "base/text.hpp"
#include "results/results_file.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {

inline fs::path released_run_file(const std::string& name = "h100") {
  return source_dir() / "tests/data/0.1.0/results" / (name + ".json");
}

/// `opencl:0` and `cuda:0` are one H100, and `cpu:0` is its host.
inline Results h100_run() {
  static const Results run = load_results(released_run_file());
  return run;
}

/// The same, with each of the host's single rounds repeated often enough for a speed-up.
inline Results h100_run_with_speed_ups() {
  Results run = h100_run();
  for (Result& result : run.results) {
    if (result.rounds.size() == 1) result.rounds.resize(rounds_for_speed_up, result.rounds.front());
  }
  return run;
}

/// Changes the results that a pattern of the form `device benchmark variant` begins, such as `cuda:0 fft.`.
inline void change(Results& run, const std::string& start, const std::function<void(Result&)>& how) {
  size_t changed = 0;
  for (Result& result : run.results) {
    if (!join({result.device, result.bench_case.benchmark, result.bench_case.variant}, " ")
             .starts_with(start))
      continue;
    how(result);
    ++changed;
  }
  REQUIRE_MESSAGE(changed > 0, start);
}

inline auto speed_times(double factor) {
  return [factor](Result& result) {
    for (Round& round : result.rounds) round.value *= result.higher_is_better ? factor : 1 / factor;
  };
}

inline auto becomes(Status status) {
  return [status](Result& result) {
    result.status = status;
    result.rounds.clear();
  };
}

/// Another machine's card, which has only OpenCL and that multiple of the H100's speed.
inline Results rival_run(double factor, const std::string& name = "Rival") {
  Results run = h100_run();
  run.run.host = "other";
  run.devices.resize(1);
  run.devices[0].name = name;
  run.devices[0].uuid = name;
  std::erase_if(run.results, [](const Result& result) { return result.device != "opencl:0"; });
  change(run, "", speed_times(factor));
  return run;
}

/// Saves the runs as 0.json, 1.json..., and returns what `report` prints for them.
inline std::string report_of(const std::vector<Results>& runs, const std::string& options = "--format md") {
  const Sandbox sandbox;
  std::string command = "clgauge report " + options;
  for (size_t i = 0; i < runs.size(); ++i) {
    sandbox.write(std::to_string(i) + ".json", results_text(runs[i]));
    command += " " + std::to_string(i) + ".json";
  }
  return sandbox.expect(0, command).out;
}

/// Of a report in Markdown; empty if it has none of that title.
inline std::string section_of(const std::string& report, const std::string& title) {
  const size_t start = report.find("\n## " + title);
  return start == std::string::npos ? "" : report.substr(start, report.find("\n## ", start + 1) - start);
}

inline size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace clgauge::test
