#include "device/clock_watch.hpp"

#include <algorithm>
#include <array>

#include "base/statistics.hpp"

namespace clgauge {
namespace {

constexpr double probe_seconds = 0.001;
constexpr uint32_t most_steps = 1 << 15;
/// One of them may be late.
constexpr size_t probes_per_reading = 3;
/// An H100 stays one step of its clock, 0.75%, above or below the usual one for many seconds.
constexpr double least_tolerance = 0.01;
/// A power controller looks back about this far, so a longer rest would not help the next launch.
constexpr Seconds longest_rest{0.025};
/// A card that every sample takes to its power cap must not make the run last for ever.
constexpr double most_waiting_share = 0.25;
/// An idle card's clock has risen once it has not changed for this long.
constexpr Seconds steady_span{0.02};
constexpr Seconds longest_rise{0.5};

}  // namespace

KernelSource ClockWatch::probe_for(const DeviceInfo& device) {
  return KernelFiles{}.source(device.backend, "harness/clock_probe.cl", "clock_probe", {});
}

ClockWatch::ClockWatch(Device& device, const Program& program)
    : device_(&device),
      program_(&program),
      state_(device.allocate(2 * sizeof(uint32_t), Place::device)),
      tolerance_(least_tolerance) {
  fit_steps();
  wait_until_steady();
  fit_steps();

  std::vector<double> speeds(8);
  std::ranges::generate(speeds, [&] { return speed_of_one(); });
  settled_speed_ = highest_speed_ = median(speeds);
  tolerance_ = std::max(least_tolerance, 3 * robust_deviation(speeds) / settled_speed_);

  std::array<uint32_t, 2> state{};
  device.download(0, {reinterpret_cast<std::byte*>(state.data()), sizeof state, Place::pageable}, *state_, 0);
  device.finish();
  cycles_per_step_ = static_cast<double>(state[1]) / steps_;
  counts_cycles_ = cycles_per_step_ > 0;
}

double ClockWatch::seconds_of(uint32_t steps) {
  const Stopwatch host;
  const auto event = device_->time([&] {
    device_->launch(0, *program_, NdRange::of_groups({1, 1}, {1, 1}),
                    std::array{Argument{.memory = state_.get()}, Argument::word(steps)});
  });
  const Seconds on_host = host.elapsed();
  by_events_ &= event && *event > Seconds{0} && *event < 1.01 * on_host;
  return (event && by_events_ ? *event : on_host).count();
}

void ClockWatch::fit_steps() {
  const auto usual_seconds = [&](uint32_t steps, size_t launches) {
    std::vector<double> seconds(launches);
    std::ranges::generate(seconds, [&] { return seconds_of(steps); });
    return median(seconds);
  };
  while (steps_ < most_steps) {
    const double growth = probe_seconds / usual_seconds(steps_, probes_per_reading);
    if (growth < 1.25) break;
    steps_ = std::min(static_cast<uint32_t>(steps_ * std::min(growth, 16.0)), most_steps);
  }
  // An empty launch takes longer than the overhead, since the device then waits for the second marker.
  const uint32_t few = steps_ / 8;
  const double of_few = usual_seconds(few, 15);
  overhead_seconds_ = std::max(of_few - (usual_seconds(steps_, 5) - of_few) * few / (steps_ - few), 0.0);
}

double ClockWatch::speed_of_one() {
  const double seconds = seconds_of(steps_);
  return steps_ / std::max(seconds - overhead_seconds_, seconds / 2);
}

double ClockWatch::probe() {
  latest_.push_back(speed_of_one());
  if (latest_.size() > probes_per_reading) latest_.pop_front();
  return median({latest_.begin(), latest_.end()});
}

void ClockWatch::wait_until_steady() {
  const Stopwatch rising;
  Stopwatch steady;
  for (double level = probe(); steady.elapsed() < steady_span && rising.elapsed() < longest_rise;) {
    const double speed = probe();
    if (speed <= level * (1 + tolerance_)) continue;
    level = speed;
    steady = {};
  }
}

ClockWatch::Speeds ClockWatch::settle(Seconds rest, Seconds patience) {
  const Stopwatch resting;
  double speed = 0;
  for (size_t i = 0; i < probes_per_reading; ++i) speed = probe();
  const double at_once = speed;
  while (resting.elapsed() < std::min(rest, longest_rest)) speed = probe();

  const Stopwatch waiting;
  const Seconds allowed = std::min(patience, patience + most_waiting_share * age_.elapsed() - waited_);
  while (!is_near(speed, settled_speed_) && waiting.elapsed() < allowed) speed = probe();
  waited_ += waiting.elapsed();
  if (!is_near(speed, settled_speed_)) settled_speed_ = speed;
  highest_speed_ = std::max(highest_speed_, settled_speed_);
  // A sensor's clock stands for the highest settled state, and a noisy probe must not add to it.
  return {at_once, counts_cycles_ ? speed : std::min(speed, highest_speed_ * (1 + least_tolerance))};
}

void ClockWatch::calibrate(double sensor_mhz) {
  // A sensor that averages still counts the time for which the card was idle, and so can only read too low.
  if (counts_cycles_ || 2 * sensor_mhz < static_cast<double>(device_->info().clock_mhz)) return;
  cycles_per_step_ = std::max(cycles_per_step_, 1e6 * sensor_mhz / highest_speed_);
}

std::optional<double> ClockWatch::mhz(double speed) const {
  return cycles_per_step_ > 0 ? std::optional{speed * cycles_per_step_ / 1e6} : std::nullopt;
}

}  // namespace clgauge
