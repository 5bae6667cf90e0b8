#include "core/measure/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "base/containers.hpp"
#include "base/statistics.hpp"

namespace clgauge {
namespace {

/// Markers and the first launch's latency cost some 10 microseconds, which is 0.25% of this.
constexpr double shortest_sample_seconds = 0.004;
constexpr Seconds longest_overhead{0.045};
constexpr size_t most_samples = 100;
/// The standard error of the median, as a share of it, at which sampling stops.
constexpr double steady_error = 0.002;
constexpr double warm_up_share = 0.1;

/// Event time as a share of host time, in the median. The host's includes waking up, so it is a little
/// longer.
constexpr double lowest_timer_ratio = 0.9;
constexpr double highest_timer_ratio = 1.015;
/// The same share in the best sample, once the time of waking up is allowed for.
constexpr double lowest_best_ratio = 0.985;
constexpr double longest_waking_seconds = 200e-6;

bool is_steady(const std::vector<Sample>& samples, double Sample::* clock) {
  const std::vector<double> seconds = mapped(samples, clock);
  if (seconds.size() < 3 || !std::ranges::all_of(seconds, [](double time) { return time > 0; })) return false;
  // The deviation of so few says little, so they must all agree.
  const auto [least, most] = std::ranges::minmax(seconds);
  return (seconds.size() < 5 ? most - least : median_error(seconds)) <= steady_error * median(seconds);
}

bool is_steady(const std::vector<Sample>& samples) {
  return is_steady(samples, &Sample::host_seconds) || is_steady(samples, &Sample::event_seconds);
}

/// What the host's clock counts beyond the device's when there is nothing to time.
double waking_seconds(Device& device) {
  double shortest = longest_waking_seconds;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Sample empty = time_commands(device, 0, [] {});
    shortest = std::clamp(empty.host_seconds - empty.event_seconds, 0.0, shortest);
  }
  return shortest;
}

}  // namespace

Sample time_commands(Device& device, size_t launches, const std::function<void()>& enqueue) {
  const Stopwatch host;
  const auto event = device.time(enqueue);
  return {launches, std::max(host.elapsed().count(), 1e-9), event ? event->count() : NAN};
}

size_t calibrate(size_t limit, Seconds target, const std::function<Seconds(size_t)>& time_of) {
  // One late wake-up must not end the search.
  const auto confirmed = [&](size_t count, Seconds time) {
    return time > target / 2 ? std::min(time, time_of(count)) : time;
  };
  size_t count = 1;
  for (Seconds foreseen{0}; count < limit;) {
    Seconds time = time_of(count);
    // A time that has grown in proportion to the work is neither late nor overhead.
    if (time > target / 2 && abs(time - foreseen) < 0.1 * foreseen) break;
    time = confirmed(count, time);
    if (time <= target / 2) {
      const size_t grown = static_cast<size_t>(static_cast<double>(count) * std::min(target / time, 16.0));
      foreseen = time * grown / count;
      count = std::min(limit, grown);
      continue;
    }
    // On a busy host, starting the threads may take that long by itself. Then more work takes no longer.
    const size_t doubled = std::min(limit, 2 * count);
    if (time > longest_overhead || confirmed(doubled, time_of(doubled)) > 1.4 * time) break;
    count = doubled;
  }
  return count;
}

std::vector<Sample> sample(const Batches& batches, Seconds budget) {
  const Stopwatch spent;
  Sample first = batches.time(1);
  while (first.launches < batches.largest && first.host_seconds < shortest_sample_seconds) {
    const double growth = std::min(1.2 * shortest_sample_seconds / first.host_seconds, 64.0);
    first = batches.time(std::min(
        batches.largest, static_cast<size_t>(std::ceil(static_cast<double>(first.launches) * growth))));
  }
  const size_t batch = first.launches;
  while (spent.elapsed() < budget * warm_up_share) first = batches.time(batch);

  // A round's last launch is alone, and may stand out from batches: then the median needs three others.
  const size_t fewest = batch > 1 ? 3 : Seconds{first.host_seconds} > budget ? 1 : 2;
  std::vector<Sample> samples{first};
  while (samples.size() < fewest || !batches.may_end() ||
         (spent.elapsed() < budget && samples.size() < most_samples && !is_steady(samples))) {
    samples.push_back(batches.time(batch));
  }
  return samples;
}

Sample hold(const Batches& batches, size_t first_batch, Seconds duration) {
  const Stopwatch holding;
  Sample sum{};
  for (size_t batch = std::min(first_batch, batches.largest);
       sum.launches == 0 || holding.elapsed() < duration;) {
    const Sample next = batches.time(batch);
    sum = {sum.launches + batch, sum.host_seconds + next.host_seconds,
           sum.event_seconds + next.event_seconds};
    if (next.host_seconds < shortest_sample_seconds) batch = std::min(2 * batch, batches.largest);
  }
  return sum;
}

bool events_agree(Device& device, const std::vector<Sample>& samples) {
  const double waking = waking_seconds(device);
  std::vector<double> ratios;
  double best = 0;
  for (const auto& [launches, host, event] : samples) {
    if (!(event > 0 && event < 2 * host)) return false;
    ratios.push_back(event / host);
    // A late wake-up only ever lowers the ratio, and a slow clock lowers it in every sample.
    if (launches == samples.front().launches) best = std::max(best, (event + waking) / host);
  }
  const double ratio = median(ratios);
  return ratio >= lowest_timer_ratio && ratio <= highest_timer_ratio && best >= lowest_best_ratio;
}

}  // namespace clgauge
