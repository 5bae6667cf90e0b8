#include "core/measure/settled_samples.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "device/telemetry.hpp"

namespace clgauge {
namespace {

/// Matrix units draw the most power, and a library may use them unasked.
double rest_share_of(const Declaration& declared) {
  const auto is_matrix = [](const Declaration::Bound& bound) { return bound.peak >= Peak::matrix_fp16; };
  const bool is_unknown = declared.bounds.empty() && (!declared.uses_kernels() || declared.runs_users_code);
  return is_unknown || std::ranges::any_of(declared.bounds, is_matrix) ? 1 : 0.5;
}

}  // namespace

SettledSamples::SettledSamples(const Declaration& declared, Workbench& workbench, bool is_on_device,
                               Seconds worked)
    : device_(&declared.device),
      patience_(std::min(5 * declared.job.sample_seconds, 2.0)),
      rest_share_(rest_share_of(declared)) {
  const bool matters = is_on_device && declared.benchmark.bound_by == BoundBy::device;
  if (matters && declared.job.sample_seconds > 0 && !declared.job.soaks) clock_ = workbench.clock();
  if (clock_ != nullptr) before_.push_back(clock_->settle(rest_share_ * worked, patience_).settled);
}

void SettledSamples::rest_after(const Sample& sample) {
  // Only the search for a batch's size makes shorter ones.
  constexpr double shortest_seconds = 0.001;
  if (clock_ == nullptr || sample.host_seconds < shortest_seconds) return;
  const auto [at_once, settled] = clock_->settle(Seconds{rest_share_ * sample.host_seconds}, patience_);
  after_.push_back(at_once);
  before_.push_back(settled);
}

Batches SettledSamples::with_rests(Batches batches) {
  batches.time = [this, time = batches.time](size_t launches) {
    const Sample sample = time(launches);
    rest_after(sample);
    return sample;
  };
  return batches;
}

double SettledSamples::full_mhz() const {
  const auto seen = clock_ != nullptr ? clock_->mhz(clock_->highest_speed()) : std::nullopt;
  return std::max(seen.value_or(0), static_cast<double>(device_->clock_mhz));
}

void SettledSamples::record(Round& round, os::SensorReading reading) const {
  round.telemetry = reading.values;
  if (clock_ != nullptr) {
    if (const double* sensor = find_in(reading.values, "clock_mhz")) clock_->calibrate(*sensor);
    const double before = median(before_);
    const double after = after_.empty() ? before : median(after_);
    // No probe can run during a sample. The limit takes the clock at its start, which it can only lose.
    round.clock_mhz = clock_->mhz(before);
    if (const auto lower = clock_->mhz(std::min(before, after))) reading.values["clock_mhz"] = *lower;
    const bool fell = after < before * (throttled_clock_share - 2 * clock_->tolerance());
    if (fell && reading.throttled_by.empty()) reading.throttled_by = {"a falling clock"};
  }
  for (const auto& reason : believable_throttling(reading, full_mhz())) add_once(round.throttled_by, reason);
}

}  // namespace clgauge
