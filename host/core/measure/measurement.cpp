#include "core/measure/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/statistics.hpp"
#include "core/measure/guards.hpp"
#include "core/measure/settled_samples.hpp"
#include "device/limits.hpp"
#include "device/machine_code.hpp"
#include "device/telemetry.hpp"

namespace clgauge {
namespace {

/// A CPU runtime needs longer, for its threads take a while to start.
Seconds peak_launch(const DeviceInfo& device) { return Seconds{device.is_cpu() ? 0.012 : 0.005}; }
/// A round makes only one launch that is as slow as this. Where the host has a part in it, one says less.
Seconds slow_launch(const Declaration& declared, bool is_on_device) {
  const bool is_steady =
      is_on_device && declared.benchmark.bound_by == BoundBy::device && !declared.device.is_cpu();
  return Seconds{(is_steady ? 0.4 : 2.5) * std::max(declared.job.sample_seconds, 0.1)};
}
/// Display watchdogs end launches of a few seconds, and a desktop stutters long before that.
constexpr Seconds longest_slice{0.08};
/// Many times the cache of most GPUs. What drivers report is no guide: one says 4 MiB for 50 MB.
constexpr size_t cache_defeating_bytes = 512 << 20;
constexpr size_t most_copies = 16;
constexpr size_t placements = 10;
/// Smaller arrays are weights, counters and sums, which any program would find in the cache.
constexpr size_t smallest_rotated_bytes = 16 << 10;

/// Drivers keep their caches from one run to the next, and some look past the options to the code.
KernelSource never_seen(KernelSource source) {
  std::random_device entropy;
  const std::string name = fmt::format("{}_{:08x}{:08x}", source.name, entropy(), entropy());
  source.options.push_back(fmt::format("-D{}={}", source.name, name));
  source.name = name;
  return source;
}

}  // namespace

Measurement::Measurement(const Declaration& declared, Workspace& workspace, Workbench& workbench)
    : declared_(&declared),
      workspace_(&workspace),
      workbench_(&workbench),
      timing_(timing_of(declared, workspace, workbench.device())) {
  round_.cold_start = {{"context", workbench_->context_time().count()}, {"compile", 0}};
  if (!declared_->uses_kernels()) return;
  for (Kernel& kernel : workspace_->kernels) {
    const auto& [program, compile_time] =
        workbench_->compile(declared.times_build ? never_seen(kernel.source) : kernel.source);
    kernel.program = program.get();
    round_.cold_start["compile"] += compile_time.count();
  }
}

void Measurement::place_arrays() {
  if (workbench_->watch_interference) interference_ = workbench_->watch_interference();
  const size_t copies = copies_to_place();
  for (Array& array : workspace_->arrays) {
    const ArraySpec& spec = array.spec();
    // Where the inputs change, each launch has outputs of its own in any case.
    const bool rotates = (declared_->input_sets == 1 || array.is_input()) &&
                         (array.allocated_bytes() >= smallest_rotated_bytes || spec.make_set);
    array.place(rotates ? copies : 1);
    if (spec.is_constant() || array.is_output()) round_.bytes += static_cast<double>(spec.bytes());
  }
  if (!timing_->is_on_device()) return;
  for (const Declaration::Bound& bound : declared_->bounds) {
    if (bound.peak != Peak::memory || memory_bounds(copies * static_cast<size_t>(round_.bytes)))
      bounds_.push_back(bound);
  }
}

size_t Measurement::copies_to_place() {
  if (declared_->input_sets > 1) return InputSets::copies_for(*declared_, *workspace_);
  if (!timing_->is_on_device()) return 1;
  size_t footprint = 0;
  for (const Array& array : workspace_->arrays) footprint += array.allocated_bytes();
  if (declared_->varies_placement && !declared_->device.is_cpu() && declared_->job.sample_seconds > 0) {
    const bool is_small = footprint <= 64 << 20 && placements * footprint <= workspace_->spare_bytes();
    return is_small ? placements : 1;
  }
  if (!declared_->defeat_caches) return 1;
  const size_t copies = divide_up(cache_defeating_bytes, std::max<size_t>(footprint, 1));
  if (copies <= most_copies && (copies - 1) * footprint <= workspace_->spare_bytes()) return copies;
  outcome_.note("the data is small enough to be served from a cache");
  return 1;
}

/// Whether the data comes from the device's memory, and not from a cache.
bool Measurement::memory_bounds(size_t bytes_in_use) {
  if (declared_->input_sets > 1) return declared_->defeat_caches && declared_->job.sample_seconds > 0;
  const auto remark = cache_remark(declared_->device, bytes_in_use);
  if (remark) outcome_.note(*remark);
  return !remark && bytes_in_use >= cache_defeating_bytes / 4 * 3;
}

void Measurement::add_library(Seconds set_up) {
  round_.cold_start["plan"] = round_.cold_start["compile"] = set_up.count();
  for (Array& array : workspace_->arrays) {
    if (array.copies() == 0) array.place(1);
  }
}

Outcome Measurement::time(const TimedWork& work) {
  const auto [launch, foreseen, worked] = calibrated(work);
  timing_->warm_up(launch);
  workspace_->parts.clear();

  std::vector<Array*> written;
  for (Array& array : workspace_->arrays) {
    if (work.only_output != nullptr ? &array == work.only_output : !array.is_input())
      written.push_back(&array);
  }
  audit_ = std::make_unique<Audit>(*declared_, *workspace_, *workbench_, written);
  if (!declared_->job.kernel_dir.empty() && audit_->needs_fresh_arrays() && audit_->spares_lose_the_cache()) {
    outcome_.note(
        "each launch writes to arrays of its own, where clgauge's own kernel may find its arrays in a cache");
  }
  const Audit::Steps steps = timing_->steps(launch, work.remote, false);
  const auto load = load_of(declared_->job, *workbench_);
  const bool checks_all = audit_->needs_fresh_arrays() || load->checks_whole_burst(*audit_);

  SettledSamples settled(*declared_, *workbench_, timing_->is_on_device(), worked);
  SensorWatch watch(workbench_->sensors);
  std::vector<Sample> samples;
  const auto time_last = [&] {
    samples.push_back(audit_->time_last(timing_->steps(launch, work.remote, true)));
    require_intact(*workspace_);
  };
  const Job& job = declared_->job;
  const bool last_is_alone = job.sustain_seconds == 0 && job.sample_seconds > 0 &&
                             foreseen > slow_launch(*declared_, timing_->is_on_device());
  if (last_is_alone) {
    time_last();
    settled.rest_after(samples.back());
  } else {
    samples =
        sample(settled.with_rests(checks_all ? audit_->fully_checked(steps) : audit_->spot_checked(steps)),
               Seconds{job.sample_seconds});
  }
  settled.record(round_, watch.stop());
  choose_timer(samples);
  record_speed(samples);
  if (!last_is_alone) {
    hold_load(*load, steps, settled.full_mhz());
    time_last();
    record_speed(samples);
  }
  if (declared_->times_build) record_build_time();
  record_limit();

  for (const auto& cause : interference_ ? interference_() : std::vector<std::string>{})
    outcome_.mark_disturbed(cause);
  for (const Kernel& kernel : workspace_->kernels) {
    if (job.records_code && !declared_->times_build && kernel.program != nullptr)
      outcome_.code.push_back(code_of(kernel.source.name, *kernel.program));
  }
  outcome_.launches = audit_->counts();
  outcome_.rounds = {round_};
  return outcome_;
}

void Measurement::hold_load(const Load& load, const Audit::Steps& steps, double full_mhz) {
  const Load::Burst burst{round_.batch, median(round_.seconds),
                          audit_->counts().checked == audit_->counts().timed,
                          [this](const Sample& sample) { return launch_seconds(sample); }};
  const auto held = load.hold(audit_->fully_checked(steps), burst);
  if (!held) return;
  if (!held->note.empty()) outcome_.note(held->note);
  round_.telemetry = held->reading.values;
  for (const auto& reason : believable_throttling(held->reading, full_mhz))
    add_once(round_.throttled_by, reason);
  Sustained sustained{declared_->unit().value(round_.work, held->launch_seconds)};
  if (const double* watts = find_in(round_.telemetry, "power_watts"); watts != nullptr && *watts > 0)
    sustained.work_per_joule = round_.work / held->launch_seconds / *watts;
  round_.sustained = sustained;
}

/// Makes the first launch, splits the work into slices and sets the loop count.
Measurement::Calibrated Measurement::calibrated(const TimedWork& work) {
  const Job& job = declared_->job;
  Device& device = workbench_->device();
  const size_t pieces = work.pieces;
  const auto launch_slice = [&work, &device, pieces](size_t first, size_t count) {
    Queue queue(device);
    work.launch(queue,
                {static_cast<uint32_t>(first), static_cast<uint32_t>(std::min(count, pieces - first))});
  };
  const auto time_slice = [&](size_t first, size_t count) {
    ++workspace_->launch_number;
    const Stopwatch watch;
    launch_slice(first, count);
    device.wait(0);
    device.finish();
    return watch.elapsed();
  };

  round_.cold_start["first_launch"] = time_slice(0, 1).count();
  // Spares have no guard zones, and a second launch might undo what the first did to an input.
  require_intact(*workspace_);
  // The last piece may launch a further kernel, which a driver may only now compile.
  if (pieces > 1) round_.cold_start["first_launch"] += time_slice(pieces - 1, 1).count();
  const Stopwatch working;
  Seconds foreseen{job.earlier_launch_seconds};
  size_t fitting = pieces;
  if (foreseen == Seconds{0}) {
    std::vector<double> estimates;
    fitting = calibrate(pieces, longest_slice, [&](size_t count) {
      const Seconds time = time_slice(0, count);
      estimates.push_back(time.count() * static_cast<double>(pieces) / static_cast<double>(count));
      return time;
    });
    // A small slice leaves a device partly idle, and any may be late.
    if (!estimates.empty()) foreseen = Seconds{std::ranges::min(estimates)};
  } else if (foreseen > longest_slice) {
    fitting =
        std::max<size_t>(static_cast<size_t>(static_cast<double>(pieces) * (longest_slice / foreseen)), 1);
  }
  if (job.longest_launch_seconds > 0 && foreseen.count() > job.longest_launch_seconds) {
    throw TooSlow(
        fmt::format("one launch would take about {:.0f} s{}", foreseen.count(),
                    job.bench_case.params.contains(input_param)
                        ? ". To run it, name its variant with --variant"
                        : ", so a smaller case takes its place. To run it, give its size with --set"));
  }
  const size_t slice = divide_up(pieces, divide_up(pieces, fitting));

  if (auto& iterations = workspace_->iterations) {
    const auto time_with = [&](size_t count) {
      iterations->count = static_cast<uint32_t>(count);
      return time_slice(0, slice);
    };
    // On a CPU, one busy moment would then shorten the launches of every round.
    const bool inherits = job.earlier_iterations > 0 && !declared_->device.is_cpu();
    if (iterations->limit > 0) {
      iterations->count = static_cast<uint32_t>(
          inherits ? std::min<uint64_t>(job.earlier_iterations, iterations->limit)
                   : calibrate(iterations->limit, peak_launch(declared_->device), time_with));
    }
    round_.iterations = iterations->count;
  }
  round_.work = declared_->work * static_cast<double>(std::max<uint64_t>(round_.iterations, 1));
  const auto whole = [=] {
    for (size_t first = 0; first < pieces; first += slice) launch_slice(first, slice);
  };
  return {whole, foreseen, working.elapsed()};
}

void Measurement::choose_timer(const std::vector<Sample>& samples) {
  const bool has_events =
      timing_->is_on_device() && !declared_->on_host && !std::isnan(samples.front().event_seconds);
  round_.timer = has_events && events_agree(workbench_->device(), samples) ? "event" : "host";
  if (has_events && round_.timer == "host")
    outcome_.note("timed by the host's clock, because the device's event times disagree with it");
}

double Measurement::launch_seconds(const Sample& sample) const {
  // A launch that is alone may be too short for a coarse event timer.
  const bool by_events = round_.timer == "event" && sample.event_seconds > 0;
  return (by_events ? sample.event_seconds : sample.host_seconds) / static_cast<double>(sample.launches);
}

void Measurement::record_speed(const std::vector<Sample>& samples) {
  round_.batch = samples.front().launches;
  round_.seconds = mapped(samples, [this](const Sample& sample) { return launch_seconds(sample); });
  round_.value = declared_->unit().value(round_.work, median(round_.seconds));
  for (const auto& [name, seconds] : workspace_->parts) round_.parts[name] = median(seconds);
}

void Measurement::record_build_time() {
  round_.timer = "host";
  round_.sustained.reset();
  record_speed(
      {{.launches = 1, .host_seconds = round_.cold_start["compile"] + round_.cold_start["first_launch"]}});
}

void Measurement::record_limit() {
  const DeviceInfo& device = declared_->device;
  bool is_firm = true;
  for (const auto& [peak, work_each] : bounds_) {
    const auto rate = round_.clock_mhz ? peak_at(device, peak, *round_.clock_mhz) : peak_of(device, peak);
    if (!rate) continue;
    const double limit = declared_->unit().value(*rate * work_each, 1);
    if (outcome_.limit && *outcome_.limit <= limit) continue;
    outcome_.limit = limit;
    is_firm = round_.clock_mhz || peak == Peak::memory;
  }
  if (is_firm) round_.limit = outcome_.limit;
}

}  // namespace clgauge
