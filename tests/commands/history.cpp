#include "analysis/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/formats.hpp"
#include "report/writers.hpp"
#include "results/results_file.hpp"
#include "support/noise.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

using Event = HistoryFindings::Event;
using Kind = HistoryFindings::Kind;

void scale(Result& result, double speed) {
  for (Round& round : result.rounds) round.value *= result.higher_is_better ? speed : 1 / speed;
}

std::string date_of(size_t night) {
  return fmt::format("{}-{:02}-{:02}T02:00:00Z", 2030 + night / 336, night / 28 % 12 + 1, night % 28 + 1);
}

/// The first or the last 100 of the 180 device-bound cases of the released H100 run.
Results recorded_cases(bool first) {
  Results run = load_results(source_dir() / "tests/data/0.1.0/results/h100.json");
  std::erase_if(run.results, [&](const Result& result) {
    const DeviceInfo& device = *std::ranges::find(run.devices, result.device, &DeviceInfo::id);
    return result.status != Status::ok || device.is_host() || is_host_bound(result, device);
  });
  if (!first) std::ranges::reverse(run.results);
  run.results.resize(100);
  for (Result& result : run.results) {
    const std::vector<double> values = result.round_values();
    result.rounds.clear();
    for (const double value : values) result.rounds.push_back({.value = value});
  }
  return run;
}

/// Five of the recorded rounds, drawn again for all cases at once so that they keep the clock's levels.
Results another_night(const Results& recorded, size_t night, Noise& noise) {
  Results run = recorded;
  run.run.started = date_of(night);
  for (size_t round = 0; round < 5; ++round) {
    const auto drawn = static_cast<size_t>(5 * noise.fraction());
    for (size_t i = 0; i < run.results.size(); ++i) {
      run.results[i].rounds[round].value =
          recorded.results[i].rounds[drawn].value * (1 + 0.001 * noise.normal());
    }
  }
  return run;
}

/// The events of 200 nights, in which `speed` scales each case.
std::vector<Event> simulated_events(uint64_t seed,
                                    const std::function<double(size_t series, size_t night)>& speed) {
  const Results recorded = recorded_cases(seed % 2 == 0);
  Noise noise(seed);
  History history;
  for (size_t night = 0; night < 200; ++night) {
    Results run = another_night(recorded, night, noise);
    for (size_t i = 0; i < run.results.size(); ++i) scale(run.results[i], speed(i, night));
    history.add("", run);
  }
  return std::move(history).judge(2).events;
}

double unchanged(size_t /*series*/, size_t /*night*/) { return 1; }

/// One card with the cases a.a, a.b and a.c, at 100 GB/s.
Results small_night(size_t night) {
  Results run{true,
              {.host = "node", .tags = {{"commit", "c" + std::to_string(night)}}, .started = date_of(night)},
              {{.id = "opencl:0", .backend = "opencl", .type = "gpu", .name = "Card", .driver = "1.0"}}};
  for (const char* benchmark : {"a.a", "a.b", "a.c"}) {
    run.results.push_back(
        {{.status = Status::ok, .rounds = {{.value = 99.9}, {.value = 100}, {.value = 100.1}}},
         "opencl:0",
         {benchmark, "portable", {{"n", 8}}},
         1,
         "GB/s"});
  }
  return run;
}

/// The events of so many small nights, as "step a.a 3 -5".
std::string events_of(size_t nights, const std::function<void(size_t, Results&)>& change) {
  History history;
  for (size_t night = 0; night < nights; ++night) {
    Results run = small_night(night);
    change(night, run);
    history.add(std::to_string(night), run);
  }
  const HistoryFindings found = std::move(history).judge(2);
  std::string text;
  for (const auto& event : found.events) {
    text += fmt::format("{}{} {} {} {:.0f}", text.empty() ? "" : "; ", to_string(event.kind),
                        found.series[event.series].bench_case.benchmark, event.point.run,
                        event.change_percent.value_or(0));
  }
  return text;
}

}  // namespace

TEST_CASE("in 200 nights of recorded noise history reports at most one false change") {
  for (uint64_t seed = 1; seed <= 4; ++seed) CHECK(simulated_events(seed, unchanged).size() <= 1);
}

TEST_CASE("in a hundred such histories it does so too" * doctest::test_suite("slow")) {
  size_t false_changes = 0;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    CAPTURE(seed);
    const size_t count = simulated_events(seed, unchanged).size();
    CHECK(count <= 1);
    false_changes += count;
  }
  MESSAGE(false_changes << " false changes");
}

// Each case is judged by itself, so all can be changed in one history.
TEST_CASE("history dates a step of 3% to within one night and finds a drift of 10% in recorded noise") {
  const auto step_night = [](size_t series) { return 10 + series * 77 % 180; };
  const auto is_the_step = [&](const Event& event) {
    return event.kind == Kind::step && event.point.run + 1 >= step_night(event.series) &&
           event.point.run <= step_night(event.series) + 1 &&
           std::abs(event.change_percent.value_or(0) + 3) < 0.7;
  };
  const auto is_the_drift = [](const Event& event) {
    return event.kind == Kind::drift && std::abs(event.change_percent.value_or(0) + 10) < 1.5;
  };
  for (uint64_t seed = 1; seed <= 2; ++seed) {
    const auto steps = simulated_events(
        seed, [&](size_t series, size_t night) { return night >= step_night(series) ? 0.97 : 1; });
    const auto drifts = simulated_events(
        seed, [](size_t, size_t night) { return 1 - 0.1 * static_cast<double>(night) / 199; });
    const auto dated = std::ranges::count_if(steps, is_the_step);
    const auto found = std::ranges::count_if(drifts, is_the_drift);
    MESSAGE(dated << " steps dated among " << steps.size() << " changes, and " << found
                  << " drifts found among " << drifts.size());
    CHECK(dated >= 95);
    CHECK(steps.size() <= 101);
    CHECK(found >= 95);
    CHECK(drifts.size() <= 101);
  }
}

TEST_CASE("history shows a loss that lasts two nights or is the latest and passes over one odd night") {
  CHECK(events_of(100, [](size_t night, Results& run) {
          scale(run.results[0], night == 40 || night == 41 ? 0.9 : 1);
          scale(run.results[1], night == 99 ? 0.9 : 1);
          scale(run.results[2], night == 50 ? 0.5 : 1);
        }) == "step a.a 40 -10; step a.a 42 11; step a.b 99 -10");
  CHECK(events_of(6, [](size_t night, Results& run) { scale(run.results[0], night / 2 == 1 ? 0.9 : 1); }) ==
        "step a.a 2 -10; step a.a 4 11");
  CHECK(events_of(2, [](size_t night, Results& run) { scale(run.results[0], night == 1 ? 0.9 : 1); }) ==
        "step a.a 1 -10");
  CHECK(events_of(1, [](size_t, Results&) {}).empty());
}

TEST_CASE("history tells a step from the drift that it interrupts") {
  CHECK(events_of(101, [](size_t night, Results& run) {
          scale(run.results[0], std::pow(0.999, night) * (night >= 70 ? 1.05 : 1));
        }) == "drift a.a 21 -9; step a.a 70 5");
}

TEST_CASE("history takes neither a new revision nor disturbed nights nor the host's drift for a change") {
  CHECK(events_of(30, [](size_t night, Results& run) {
          run.results[2].bound_by = BoundBy::link;
          if (night < 20) return;
          run.results[0].revision = 2;
          run.results[1].mark_disturbed("a backup");
          for (Result& result : run.results) scale(result, 0.95);
        }).empty());
}

TEST_CASE("history follows a card that is renamed or moved and keeps another machine's card apart") {
  CHECK(events_of(20, [](size_t night, Results& run) {
          if (night >= 5) run.devices[0].name = "Renamed";
          if (night >= 10) run.run.host = "runner" + std::to_string(night);
          scale(run.results[0], night >= 5 ? 0.9 : 1);
          scale(run.results[1], night >= 10 ? 0.9 : 1);
          if (night != 14 && night != 15) return;
          run.devices[0].name = "Slow card";
          scale(run.results[2], 0.1);
        }) == "step a.a 5 -10; step a.b 10 -10");
}

TEST_CASE("history keeps apart the cards and the drivers and the hosts that take turns") {
  const std::vector<std::function<void(Results&)>> others{
      [](Results& run) { run.devices[0].name = "Other card"; },
      [](Results& run) { run.devices[0].uuid = "another"; },
      [](Results& run) { run.devices[0].platform = "Other driver"; },
      [](Results& run) { run.run.host = "other"; }};
  for (const auto& make_other : others) {
    CHECK(events_of(20, [&](size_t night, Results& run) {
            if (night % 2 == 0) return;
            make_other(run);
            scale(run.results[0], night >= 11 ? 0.45 : 0.5);
          }) == "step a.a 11 -10");
  }
}

TEST_CASE("history shows a device that does not answer or has vanished and lists a lasting failure") {
  History history;
  for (size_t night = 0; night < 7; ++night) {
    Results run = small_night(night);
    run.results[0].status = Status::wrong;
    for (Result& result : run.results) {
      if (night == 2)
        static_cast<Outcome&>(result) = {.status = Status::not_run,
                                         .message = "the device no longer answers"};
    }
    // The CPU runtime takes the card's place.
    if (night == 5) run.devices = {{.id = "opencl:0", .backend = "opencl", .type = "cpu", .name = "PoCL"}};
    if (night == 5) run.results.clear();
    history.add("", run);
  }
  const HistoryFindings found = std::move(history).judge(2);
  std::vector<std::pair<size_t, Kind>> events;
  for (const Event& event : found.events) {
    if (event.series == 1) events.emplace_back(event.point.run, event.kind);
  }
  CHECK(events == decltype(events){{2, Kind::broken}, {3, Kind::fixed}, {5, Kind::broken}, {6, Kind::fixed}});
  REQUIRE(found.failures.size() == 1);
  CHECK(found.failures[0].runs == 7);
  CHECK_CONTAINS(writer_named<HistoryFindings>("text")(found, {}), "1 case still failing");
  CHECK_CONTAINS(writer_named<HistoryFindings>("json")(found, {}), R"("runs": 7)");
}

TEST_CASE("history names the first run of each change and what changed there in every format") {
  const Sandbox sandbox;
  for (size_t night = 0; night < 12; ++night) {
    Results run = small_night(night);
    if (night >= 4) run.devices[0].driver = "<b>2.0";
    scale(run.results[0], night >= 4 ? 0.95 : 1);
    if (night == 7 || night == 8) run.results[1].status = Status::wrong;
    // The names are in the opposite order.
    sandbox.write(fmt::format("nights/{}.json", 30 - night), results_text(run));
  }
  CHECK(sandbox.expect(0, "clgauge history nights").out ==
        R"(clgauge history: 3 changes in 12 runs of 3 cases (threshold 2%)

2030-01-05 nights/26.json
opencl:0 driver: 1.0 -> <b>2.0
tag commit: c3 -> c4
change  device    case     speed or status
step    opencl:0  a.a n=8  5.0% slower

2030-01-08 nights/23.json
tag commit: c6 -> c7
change  device    case     speed or status
broken  opencl:0  a.b n=8  wrong

2030-01-10 nights/21.json
tag commit: c8 -> c9
change  device    case     speed or status
fixed   opencl:0  a.b n=8  ok
)");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge history nights --format md --threshold 6").out, "2 changes");
  sandbox.expect(0, "clgauge history nights --format json -o page.html > found.json");
  sandbox.python("commands/history.py", "check_json_and_page");

  CHECK_CONTAINS(sandbox.expect(2, "clgauge history nights -o nights/30.json").err, ".html");
  CHECK_CONTAINS(sandbox.expect(2, "cp nights/30.json r.html; clgauge history r.html -o r.html").err,
                 "overwrite");
  sandbox.write("nights/cut.json", "{");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge history nights").err, "cut.json");
}

}  // namespace clgauge::test
