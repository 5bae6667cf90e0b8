#include "core/measurement.hpp"

#include <algorithm>

#include "core/statistics.hpp"
#include "core/telemetry.hpp"

namespace clgauge {
namespace {

constexpr Seconds peak_launch{0.012};
/// Display watchdogs end launches of a few seconds, and a desktop stutters long before that.
constexpr Seconds longest_slice{0.08};
/// Twice the largest cache of a GPU. What drivers report is no guide: one says 4 MiB for 50 MB.
constexpr size_t cache_defeating_bytes = 512 << 20;
constexpr size_t most_copies = 16;
/// Smaller arrays are weights, counters and sums, which any program would find in the cache.
constexpr size_t smallest_rotated_bytes = 16 << 10;

}  // namespace

Run::Measurement::Measurement(Run& run)
    // The data of cpu:0 is where it is needed, so its total is its kernel time.
    : run_(&run), with_transfers_(run.which().has("timing", "total") && run.device().backend != "cpu") {
  run.announce("building");
  round_.cold_start = {{"context", run.workbench_->context_time().count()}, {"compile", 0}};
  for (Kernel& kernel : run.kernels_) {
    if (!run.uses_kernels()) break;
    const auto& [program, compile_time] = run.workbench_->compile(kernel.source);
    kernel.program = program.get();
    round_.cold_start["compile"] += compile_time.count();
  }

  run.announce("running");
  const size_t copies = copies_to_place();
  for (Array& array : run.arrays_) {
    array.place(array.allocated_bytes() < smallest_rotated_bytes ? 1 : copies);
    if (array.is_input() || array.is_output()) round_.bytes += static_cast<double>(array.spec().bytes());
  }
  note_limit(copies * static_cast<size_t>(round_.bytes));
}

size_t Run::Measurement::copies_to_place() {
  if (!run_->defeat_caches_ || with_transfers_) return 1;
  size_t footprint = 0;
  for (const Array& array : run_->arrays_) footprint += array.allocated_bytes();
  const size_t copies = divide_up(cache_defeating_bytes, std::max<size_t>(footprint, 1));
  if (copies == 1 || (copies <= most_copies && copies * footprint <= run_->device().memory_bytes / 2)) {
    return copies;
  }
  run_->note("the data is small enough to be served from a cache");
  return 1;
}

Launch Run::Measurement::prepare(LibrarySetup setup) {
  const Stopwatch preparing;
  Launch launch = setup(*run_);
  run_->backend().finish();
  round_.cold_start["plan"] = round_.cold_start["compile"] = preparing.elapsed().count();
  return launch;
}

void Run::Measurement::poison_outputs() {
  for (Array& array : run_->arrays_) {
    if (!array.is_input()) array.poison();
  }
  if (run_->poison_elsewhere_) run_->poison_elsewhere_();
}

void Run::Measurement::launch_with_transfers(const std::function<void()>& launch) {
  const auto step = [&](const char* name, const auto& action) {
    const Stopwatch watch;
    action();
    run_->backend().finish();
    run_->record_part(name, watch.elapsed());
  };
  const auto transfer = [&](ArraySpec::Role role) {
    for (Array& array : run_->arrays_) {
      if (array.spec().role == role) array.transfer();
    }
  };
  step("allocate", [&] {
    std::ranges::for_each(run_->arrays_, &Array::release);
    run_->backend().finish();  // Else a driver's pool would hand out the same memory at no cost.
    for (Array& array : run_->arrays_) array.allocate_afresh(is_last_launch_);
  });
  if (is_last_launch_) poison_outputs();  // New memory may be the last launch's, with the answer in it.
  step("upload", [&] { transfer(ArraySpec::Role::input); });
  step("kernel", launch);
  step("download", [&] { transfer(ArraySpec::Role::output); });
}

void Run::Measurement::record(const os::SensorReading& reading) {
  round_.telemetry = reading.values;
  for (const auto& reason : reading.throttled_by) {
    if (std::ranges::count(round_.throttled_by, reason) == 0) round_.throttled_by.push_back(reason);
    run_->note("throttled by " + reason);
  }
}

void Run::Measurement::sustain(const Sampler& sampler) {
  const Seconds quarter{run_->job_->sustain_seconds / 4};
  sampler.hold(3 * quarter);
  SensorWatch watch(run_->workbench_->sensors);
  const double seconds = sampler.hold(quarter).count();
  record(watch.stop());
  Sustained sustained{run_->benchmark_->unit.value(round_.work, seconds)};
  const auto power = round_.telemetry.find("power_watts");
  if (power != round_.telemetry.end() && power->second > 0) {
    sustained.work_per_joule = round_.work / seconds / power->second;
  }
  round_.sustained = sustained;
}

void Run::Measurement::note_limit(size_t bytes_in_use) {
  const auto& bound = run_->bound_;
  if (!bound || with_transfers_ ||
      (bound->peak == Peak::memory && bytes_in_use < cache_defeating_bytes / 4 * 3)) {
    return;
  }
  if (const auto peak = peak_of(run_->device(), bound->peak)) {
    run_->outcome_->limit = run_->benchmark_->unit.value(*peak * bound->work_each, 1);
  }
}

void Run::Measurement::time(size_t pieces, const std::function<void(Queue&, Slice)>& launch) {
  Device& device = run_->backend();
  Queue queue(device);
  size_t slice_pieces = 1;
  const auto launch_slice = [&](size_t first) {
    launch(queue,
           {static_cast<uint32_t>(first), static_cast<uint32_t>(std::min(slice_pieces, pieces - first))});
  };
  const auto launch_all = [&] {
    for (size_t first = 0; first < pieces; first += slice_pieces) launch_slice(first);
  };

  const Sampler first_slice(device, [&] { launch_slice(0); }, false);
  round_.cold_start["first_launch"] = first_slice.once().count();
  // The last piece may launch a further kernel, which a driver may only now compile.
  if (pieces > 1) {
    round_.cold_start["first_launch"] +=
        Sampler(device, [&] { launch_slice(pieces - 1); }, false).once().count();
  }
  const size_t fitting =
      first_slice.calibrate(pieces, longest_slice, [&](size_t count) { slice_pieces = count; });
  slice_pieces = divide_up(pieces, divide_up(pieces, fitting));
  if (auto& iterations = run_->iterations_) {
    const auto set = [&](size_t count) { iterations->count = static_cast<uint32_t>(count); };
    if (iterations->limit > 0) first_slice.calibrate(iterations->limit, peak_launch, set);
    round_.iterations = iterations->count;
  }

  if (with_transfers_) {
    launch_with_transfers(launch_all);  // It frees the guarded arrays, and touches the host's.
  }
  run_->parts_.clear();

  const auto operation = [&] {
    if (with_transfers_) return launch_with_transfers(launch_all);
    launch_all();
    if (!is_last_launch_) std::ranges::for_each(run_->arrays_, &Array::rotate);
  };
  round_.work = run_->work_ * static_cast<double>(std::max<uint64_t>(round_.iterations, 1));
  const Sampler sampler(device, operation, !with_transfers_ && !run_->on_host_);
  SensorWatch watch(run_->workbench_->sensors);
  const Samples samples = sampler.sample(Seconds{run_->job_->sample_seconds}, [&] {
    record(watch.stop());
    if (run_->job_->sustain_seconds > 0) sustain(sampler);
    is_last_launch_ = true;
    if (!with_transfers_) poison_outputs();
  });
  if (run_->collect_from_elsewhere_) run_->collect_from_elsewhere_();

  round_.seconds = samples.seconds;
  round_.value = run_->benchmark_->unit.value(round_.work, median(samples.seconds));
  round_.batch = samples.batch;
  round_.timer = samples.by_events ? "event" : "host";
  for (const auto& [name, seconds] : run_->parts_) round_.parts[name] = median(seconds);
  if (samples.events_dropped) {
    run_->note("timed by the host's clock, because the device's event times disagree with it");
  }
  run_->outcome_->rounds.push_back(round_);
}

}  // namespace clgauge
