// The probe of a GPU's clock, and what follows from it for a result.

#include <thread>

#include "analysis/verdict.hpp"
#include "core/library.hpp"
#include "core/run.hpp"
#include "device/clock_watch.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// Its probe takes 100 cycles a step, and its markers 10 microseconds.
class SwingingClock final : public Relay {
 public:
  SwingingClock() : Relay(pocl_as_gpu()) {}

  double mhz = 2000;
  size_t probes_until_back = SIZE_MAX;
  /// Of three probes in a row, one is early and one is late by this share.
  double jitter = 0;

  void launch(QueueIndex, const Program&, const NdRange&, std::span<const Argument> arguments) override {
    if (probes_until_back-- == 0) mhz = 2000;
    taken_ = Seconds{static_cast<double>(arguments[1].scalar) * 100 / (mhz * 1e6) + 10e-6};
    taken_ *= 1 + jitter * (static_cast<double>(probes_until_back % 3) - 1);
  }
  void download(QueueIndex, HostSpan, const Memory&, size_t) override {}
  std::optional<Seconds> time(const std::function<void()>& enqueue) override {
    enqueue();
    std::this_thread::sleep_for(taken_);
    return taken_;
  }

 private:
  Seconds taken_{};
};

Result result_with(const std::vector<std::pair<double, bool>>& values_and_throttling) {
  Result result;
  for (const auto& [value, is_throttled] : values_and_throttling) {
    Round round{value};
    if (is_throttled) round.throttled_by = {"power cap"};
    result.add({.status = Status::ok, .rounds = {round}});
  }
  return result;
}

}  // namespace

TEST_CASE("a sample waits for a clock that swings either way and accepts one that stays elsewhere") {
  SwingingClock device;
  const Program probe;
  ClockWatch clock(device, probe);
  CHECK(!clock.mhz(1));
  clock.calibrate(2000);
  const auto mhz = [&](double speed) { return doctest::Approx(clock.mhz(speed).value_or(0)).epsilon(1e-4); };
  for (const double swing : {1400, 2050}) {
    device.mhz = swing;
    device.probes_until_back = 20;
    const auto [at_once, settled] = clock.settle({}, Seconds{30});
    CHECK(swing == mhz(at_once));
    CHECK(2000 == mhz(settled));
  }
  device.mhz = 1500;
  CHECK(1500 == mhz(clock.settle({}, Seconds{0.02}).settled));
  device.probes_until_back = 100;
  CHECK(1500 == mhz(clock.settle({}, Seconds{30}).settled));
  CHECK(2000 == mhz(clock.highest_speed()));
}

TEST_CASE("a noisy probe does not raise the clock that a sensor gives") {
  SwingingClock device;
  device.jitter = 0.1;
  const Program probe;
  ClockWatch clock(device, probe);
  REQUIRE(clock.tolerance() > 0.2);
  clock.calibrate(2000);
  device.mhz = 2300;
  const double settled = clock.settle({}, Seconds{30}).settled;
  CHECK(clock.mhz(settled).value_or(0) == doctest::Approx(2000).epsilon(0.011));
}

TEST_CASE("a result is marked as throttled only if that lowered its value") {
  const Result lowered = result_with({{90, true}, {100, false}, {90, true}});
  CHECK(lowered.throttled() == std::vector<std::string>{"power cap"});
  CHECK(lowered.notes == std::vector<std::string>{"throttled by power cap"});
  CHECK(!result_with({{90, true}}).throttled().empty());
  for (const Result& unaffected :
       {result_with({{90, true}, {90, true}, {100, false}, {100, false}, {100, false}}),
        result_with({{100, true}, {100, true}, {100.2, false}})}) {
    CHECK(unaffected.throttled().empty());
    CHECK(unaffected.notes.empty());
  }
}

TEST_CASE("a round may not exceed the limit at its own clock and may exceed that at the advertised one") {
  const auto exceeds = [](double value, std::optional<double> own_limit) {
    return Result{
        {.status = Status::ok, .rounds = {{90}, {.value = value, .limit = own_limit}, {90}}, .limit = 100}}
        .exceeds_limit();
  };
  CHECK(exceeds(100.6, 100));
  CHECK(!exceeds(100.4, 100));
  CHECK(!exceeds(110, 112));
  CHECK(!exceeds(110, std::nullopt));
  CHECK(exceeds(130, std::nullopt));
}

TEST_CASE("a comparison does not count steps of the measured clock as a case's noise") {
  const auto verdict = [](double factor, bool has_clocks) {
    RoundValues values{.clocks = {{{1980, 2010, 1995, 1980, 2010}, {2010, 1980, 1980, 2010, 1995}}}};
    values.before = values.clocks[0];
    values.after = mapped(values.clocks[1], [&](double clock) { return factor * clock; });
    if (!has_clocks) values.clocks = {};
    return Cohort({values}, {.threshold_percent = 1, .cases = 130}).finding(0).verdict;
  };
  CHECK(verdict(0.98, true) == Verdict::regressed);
  CHECK(verdict(0.98, false) == Verdict::inconclusive);
  CHECK(verdict(1, true) == Verdict::same);
}

TEST_CASE("a GPU's images and small transforms are right with several copies of their arrays") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case :
       {cases_of("image.convolve", {"width=4096", "height=1024", "size=3"}, "image").at(0),
        cases_of("fft.2d", {"n=64", "timing=kernel"}).at(0)}) {
    const Outcome outcome =
        execute(built_in(), {.bench_case = bench_case, .sample_seconds = 0.01}, workbench);
    CHECK_MESSAGE(outcome.status == Status::ok, outcome.message);
  }
}

TEST_CASE("a library's search keeps its fastest algorithm and ends early on a slow device") {
  Workbench workbench(pocl(), {});
  const Job job;
  const auto mode = measuring_mode({}, workbench, {});
  Run run(*built_in().find("math.gemm"), job, pocl().info(), *mode);
  std::vector<size_t> tried;
  const auto search = [&](const std::vector<double>& seconds) {
    tried.clear();
    return fastest_algorithm(run, seconds.size(), [&](size_t algorithm) {
      add_once(tried, algorithm);
      std::this_thread::sleep_for(Seconds{seconds[algorithm]});
      return seconds[algorithm] > 0;
    });
  };
  CHECK(search({0.3, 0, 0.003, 0.3}) == 2);
  CHECK(search({0}) == std::nullopt);
  CHECK(search({1.6, 0.001}) == 0);
  CHECK(tried.size() == 1);
}

}  // namespace clgauge::test
