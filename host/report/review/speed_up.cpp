#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

/// The problems on which some variant failed on the CPU.
std::map<Row, Status> failed_problems(const DeviceRun& cpu) {
  std::map<Row, Status> failed;
  for (const auto& [bench_case, result] : cpu.results) {
    if (is_failure(result.status))
      failed.emplace(Row{cpu.benchmarks.problem_of(bench_case), result.revision}, result.status);
  }
  return failed;
}

struct SpeedUps {
  std::map<std::string, std::map<size_t, Table::Cell>> by_field;
  /// The cases that were timed both with and without their transfers.
  std::map<Row, std::map<size_t, Table::Cell>> by_timing;
  Owner lacks_rounds;  ///< The first device with a case that has too few on the CPU.

  void add(const DeviceRun& device_run, const DeviceRun& cpu);
};

void SpeedUps::add(const DeviceRun& device_run, const DeviceRun& cpu) {
  const auto failed_on_cpu = failed_problems(cpu);
  std::map<std::string, SpeedRatio> ratios;
  std::set<std::string> in_doubt;
  for (const auto& [row, result] : device_run.rows) {
    if (!device_run.is_main_or_failed(row)) continue;
    const Result* theirs = cpu.fastest(row);
    const auto failure = failed_on_cpu.find({cpu.benchmarks.problem_of(row.bench_case), row.revision});
    if (theirs != nullptr && theirs->rounds.size() < rounds_for_speed_up) {
      lacks_rounds = lacks_rounds.value_or(device_run.number);
      continue;
    }
    if (theirs == nullptr && failure == failed_on_cpu.end()) continue;
    SpeedRatio& ratio = ratios[row.field()];
    if (failure != failed_on_cpu.end()) in_doubt.insert(row.field());
    if (theirs == nullptr) {
      ratio.failure = failure->second;
      continue;
    }
    const double times = result->speed() / theirs->speed();
    if (times > 0 && !row.bench_case.has("timing", "total")) ratio.mean.add(row.bench_case.benchmark, times);
    Row total = row;
    total.bench_case.params["timing"] = "total";
    if (device_run.find(total) != nullptr) {
      by_timing[row][device_run.number] = times > 0 ? ratio_cell(times) : status_cell(result->status);
    }
  }
  for (auto& [field, ratio] : ratios) {
    if (const auto failure = device_run.failure_in(field)) ratio.failure = failure;
    Table::Cell& cell = by_field[field][device_run.number] = ratio_cell(ratio);
    if (in_doubt.contains(field)) cell.aside = "cpu:0 had a failure";
  }
}

}  // namespace

Section speed_up_section(const RunSet& run_set) {
  SpeedUps speed_ups;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    if (device_run.cpu != nullptr && !device_run.device.is_host() && !device_run.only_studied())
      speed_ups.add(device_run, *device_run.cpu);
  }
  DeviceTable by_field(run_set);
  for (const auto& [field, cells] : speed_ups.by_field) {
    for (const auto& [number, cell] : cells) by_field.set(field, run_set.device_runs()[number], cell);
  }
  DeviceTable by_timing(run_set);
  for (const auto& [row, cells] : speed_ups.by_timing) {
    for (const auto& [number, cell] : cells) {
      by_timing.set(run_set.benchmarks().label(row.bench_case), run_set.device_runs()[number], cell);
    }
  }

  Section section{"Speed-up over the CPU"};
  const Table fields = by_field.table("category");
  if (speed_ups.lacks_rounds) {
    section.say("A case with fewer than " + std::to_string(rounds_for_speed_up) +
                    " rounds on cpu:0 is too uncertain to give one.",
                Tint::dim, speed_ups.lacks_rounds);
  }
  if (fields.rows.empty()) return section;
  section.say(
      "Each case is against the fastest verified result on cpu:0 in the same run: C with OpenMP, or a "
      "library such as FFTW or OpenSSL, at any setting that was measured.",
      Tint::dim);
  add_chart(section, ratio_bars_of(fields, "Speed-up over the CPU, by category", "speed-up"));
  section.add(fields);
  const Table timings = by_timing.table("case");
  add_chart(section, ratio_bars_of(timings, "Speed-up over the CPU, with and without transfers", "speed-up"));
  section.add(timings);
  return section;
}

}  // namespace clgauge
