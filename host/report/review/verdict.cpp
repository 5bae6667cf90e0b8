// The section that opens a report.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

constexpr size_t most_runs_of_a_device = 3;
constexpr size_t most_overviews = 12;

/// Adds what tells a device from its namesakes: its host, or else the time of its run.
void tell_apart(Overview& overview, const PhysicalDevice& device, const std::vector<PhysicalDevice>& all) {
  const RunInfo& run = device.lead().run;
  const std::string date = run.started.substr(0, 10);
  bool shares_name = false;
  bool shares_day = false;
  for (const PhysicalDevice& other : all) {
    if (other.name() != device.name()) continue;
    const RunInfo& theirs = other.lead().run;
    shares_name |= theirs.host != run.host;
    shares_day |=
        theirs.host == run.host && theirs.started != run.started && theirs.started.starts_with(date);
  }
  if (shares_day) std::ranges::replace(overview.facts, date, run.started);
  if (shares_name) overview.facts.insert(overview.facts.begin(), run.host.empty() ? "shared" : run.host);
}

/// The summary of a device, and for the page one for each choice of its backends.
void add_overviews(Section& section, const PhysicalDevice& device, const std::vector<PhysicalDevice>& all,
                   const std::vector<Scores>& scores) {
  const auto& backends = device.device_runs;
  for (size_t hidden = 0; hidden + 1 < size_t{1} << backends.size(); ++hidden) {
    PhysicalDevice shown;
    std::vector<size_t> others;
    for (size_t i = 0; i < backends.size(); ++i) {
      if ((hidden >> i & 1) == 0)
        shown.device_runs.push_back(backends[i]);
      else
        others.push_back(backends[i]->number);
    }
    Overview overview = overview_of(shown, scores);
    overview.hidden_devices = others;
    tell_apart(overview, device, all);
    section.blocks.emplace_back(std::move(overview));
  }
}

/// GPUs come first. A CPU that only served as their baseline appears once, in `baselines`.
void add_summaries(Section& section, Section& baselines, const RunSet& run_set) {
  std::vector<PhysicalDevice> devices;
  size_t most_runs = 0;
  for (const auto& runs : runs_by_device(run_set)) {
    const bool is_baseline = std::ranges::all_of(runs, &PhysicalDevice::is_host_only);
    const size_t shown = std::min(runs.size(), is_baseline ? 1 : most_runs_of_a_device);
    devices.insert(devices.end(), runs.end() - static_cast<ptrdiff_t>(shown), runs.end());
    most_runs = std::max(most_runs, runs.size());
  }
  if (devices.empty()) devices = physical_devices(run_set);
  std::ranges::stable_sort(devices, {}, [](const PhysicalDevice& device) {
    return std::pair{device.lead().device.is_cpu(), device.is_host_only()};
  });
  const std::vector<Scores> scores = scores_of(run_set);
  const auto shown = std::span{devices}.first(std::min(devices.size(), most_overviews));
  std::vector<PhysicalDevice> cards;
  std::ranges::copy_if(shown, std::back_inserter(cards), std::not_fn(&PhysicalDevice::is_host_only));
  // Beside a GPU, a CPU runtime is the host's.
  const auto is_cpu = [](const PhysicalDevice& card) { return card.lead().device.is_cpu(); };
  if (!std::ranges::all_of(cards, is_cpu)) std::erase_if(cards, is_cpu);
  section.add(side_by_side(cards, scores));
  for (const PhysicalDevice& device : shown)
    add_overviews(device.is_host_only() && !cards.empty() ? baselines : section, device, devices, scores);
  if (most_runs > most_runs_of_a_device) {
    section.say(
        fmt::format("These files hold {} runs of one device, and only the latest are summarised here. To see "
                    "when its speed changed, give the same files to `clgauge history`.",
                    most_runs),
        Tint::caution);
  }
  if (devices.size() > most_overviews) {
    section.say(
        fmt::format("These are the first {} of {} summaries. Choose devices with -d, or find the slow ones "
                    "among many of a model with `clgauge fleet`.",
                    most_overviews, devices.size()),
        Tint::caution);
  }
}

/// A line for each, so that it is on the first screen however many cards follow.
void name_failing_devices(Section& section, const RunSet& run_set) {
  constexpr size_t most_named = 6;
  size_t named = 0;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    const std::string failed = failures_text({{&device_run}});
    if (!failed.empty() && named++ < most_named)
      section.say(device_run.label + ": " + failed, Tint::bad, device_run.number);
  }
}

void add_failures(Section& section, const RunSet& run_set) {
  Table failures{.heading = {{"device"}, {"case"}, {"status"}, {"why"}}, .text_columns = 4};
  size_t right = 0;
  size_t failed = 0;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    for (const auto& [bench_case, result] : device_run.results) {
      right += result.status == Status::ok ? result.cases : 0;
      if (!is_failure(result.status)) continue;
      failed += result.cases;
      failures.rows.push_back(
          {name_of(device_run),
           {device_run.benchmarks.label(bench_case)},
           status_cell(result.status),
           {result.finding ? "reduced to " + result.finding->construct : result.message}});
    }
  }
  section.blocks.emplace_back(
      Paragraph{fmt::format("{} passed the check, and {} failed.", counted(right, "result"),
                            failed == 0 ? "none" : std::to_string(failed)),
                failed == 0 ? Tint::good : Tint::bad,
                {},
                mapped(run_set.device_runs(), &DeviceRun::number)});
  section.add(failures);
}

void say_why_incomparable(Section& section, const RunSet& run_set) {
  std::map<std::string, std::set<int>> revisions;
  std::set<std::string> suites;
  std::set<std::string> inputs;
  std::set<std::pair<bool, std::string>> kernels;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    if (!device_run.only_studied()) suites.insert(device_run.run.suite);
    inputs.insert(device_run.run.input);
    kernels.emplace(device_run.tuned, device_run.run.kernel_dir);
    for (const auto& [row, result] : device_run.rows)
      revisions[row.bench_case.benchmark].insert(row.revision);
    if (!device_run.complete) {
      section.say("The run of " + device_run.label + " is incomplete.", Tint::caution, device_run.number);
    }
  }
  std::vector<std::string> reasons;
  if (suites.size() > 1) {
    reasons.push_back("they ran different suites (" + join({suites.begin(), suites.end()}, ", ") + ")");
  }
  if (inputs.size() > 1) reasons.emplace_back("they had different input files");
  if (kernels.size() > 1) reasons.emplace_back("some have tuned parameters or other kernels");
  for (const auto& [benchmark, seen] : revisions) {
    if (seen.size() > 1) reasons.push_back(benchmark + " has changed between them");
  }
  if (reasons.empty()) return;
  section.say("These runs are not fully comparable: " + join(reasons, "; ") +
                  ". Only equal cases are set side by side.",
              Tint::caution);
}

}  // namespace

Section verdict_section(const RunSet& run_set) {
  Section section{"At a glance"};
  const Table contests = contests_table(run_set);
  name_failing_devices(section, run_set);
  // Who wins matters more than the hosts' CPUs.
  Section baselines;
  add_summaries(section, contests.rows.empty() ? section : baselines, run_set);
  add_failures(section, run_set);
  say_why_incomparable(section, run_set);
  section.add(contests);
  section.blocks.insert(section.blocks.end(), baselines.blocks.begin(), baselines.blocks.end());
  return section;
}

}  // namespace clgauge
