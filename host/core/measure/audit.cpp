#include "core/measure/audit.hpp"

#include <algorithm>

namespace clgauge {
namespace {

/// The fewest launches of a case that are checked, over all its rounds, unless it has fewer.
constexpr size_t checks_per_case = 64;
constexpr size_t largest_batch = 4096;
constexpr size_t most_spares = 1024;
/// A launch that is checked finds its arrays outside the caches. So a batch has only a few, unless they are
/// small.
constexpr size_t few_checks = 4;
constexpr size_t many_checks = 64;
constexpr size_t small_spares_bytes = 1 << 20;
/// Beyond this, further samples are quicker than further allocations.
constexpr size_t large_spares_bytes = size_t{3} << 29;

/// Arrays between these sizes stay in a cache from one launch to the next, and a batch's spares do not.
constexpr size_t least_cached_bytes = 256 << 10;
constexpr size_t most_cached_bytes = 64 << 20;

/// An ordinary number that differs from round to round, so that a kernel cannot tell a launch that is checked
/// from the poison in its output. Each byte is two bits or more from the poison's.
uint32_t blank_from(Random random) {
  return poison_pattern ^ (static_cast<uint32_t>(random.bits(0)) | 0x41414141);
}

/// Null unless the output's values are known, and its launches may rightly differ.
OutputLog::Judge judge_of(const Array& output, Workbench& workbench, uint32_t blank) {
  const auto& by_set = output.expected_by_set;
  if (by_set.empty() || (by_set.size() == 1 && by_set.front().tolerance.is_exact())) return nullptr;
  return [&spec = output.spec(), &by_set, &workbench, blank](const Region& region, size_t set) {
    OutputCheck check(spec.name, spec.type, by_set.at(set).tolerance, by_set.at(set).values->bytes(), blank);
    workbench.read(region, [&](auto piece) { check.add(piece); });
    return check.passed();
  };
}

}  // namespace

Audit::Audit(const Declaration& declared, Workspace& workspace, Workbench& workbench,
             std::vector<Array*> written)
    : declared_(&declared),
      workspace_(&workspace),
      workbench_(&workbench),
      written_(std::move(written)),
      random_(declared.round_randomness("audit " + declared.job.bench_case.file_name(""))),
      blank_(blank_from(random_)),
      digester_(workbench, declared.device, blank_) {
  if (declared.input_sets > 1) input_sets_.emplace(declared, workspace, workbench);
  for (Array* array : written_) {
    written_bytes_ += array->allocated_bytes();
    if (!array->is_output()) continue;
    outputs_.push_back(array);
    logs_.try_emplace(array, workbench, declared.outputs_vary, declared.job.sustain_seconds > 0,
                      judge_of(*array, workbench, blank_));
  }
  // A driver may leave compiling until the first launch, which must not use up the time for sampling.
  for (Region region : output_regions()) {
    region.bytes = std::min<size_t>(region.bytes, 4);
    digester_.digests_of(std::span{&region, 1});
  }
  timing_ = {};
}

size_t Audit::spares_within(size_t bytes) const {
  return std::min(std::min(bytes, workspace_->spare_bytes()) / written_bytes_, most_spares);
}

bool Audit::spares_lose_the_cache() const {
  return !declared_->defeat_caches && written_bytes_ >= least_cached_bytes &&
         written_bytes_ < most_cached_bytes;
}

Batches Audit::spot_checked(const Steps& steps) {
  const size_t due = divide_up(checks_per_case, declared_->job.rounds);
  // Further samples would last into a card's throttling, so the fewest that a round takes should be enough.
  const size_t wanted =
      std::clamp(small_spares_bytes / written_bytes_, std::max(few_checks, due / 4), many_checks);
  const size_t checks = std::min(wanted, spares_within(std::max(large_spares_bytes, written_bytes_)));
  return {.time =
              [=, this, &steps](size_t launches) {
                return time_batch(steps, launches, std::clamp<size_t>(checks, 1, launches));
              },
          .largest = checks == 0 || steps.alone ? 1 : largest_batch,
          .may_end = [=, this] { return has_checked_enough(due); }};
}

/// A round of slow launches has only a few, so the case's total needs watching as well as the round's share.
bool Audit::has_checked_enough(size_t share) const {
  const Job& job = declared_->job;
  const uint64_t checked = job.earlier_launches.checked + counts_.checked;
  const uint64_t timed = job.earlier_launches.timed + counts_.timed;
  return counts_.checked >= std::min<uint64_t>(share, counts_.timed) &&
         checked >= std::min<uint64_t>({share * (job.round + 1), checks_per_case, timed});
}

bool Audit::restores() const {
  return std::ranges::any_of(written_, [](const Array* array) { return array->spec().is_restored(); });
}

Batches Audit::fully_checked(const Steps& steps) {
  // Restoring takes several commands for each launch.
  const size_t largest =
      std::clamp<size_t>(spares_within(SIZE_MAX), 1, restores() ? many_checks : most_spares);
  return {
      .time = [this, &steps](size_t launches) { return time_batch(steps, launches, launches); },
      .largest = steps.alone ? 1 : std::min(largest, input_sets_ ? input_sets_->largest_batch() : largest)};
}

/// Each choice of places is as likely as any other.
std::vector<bool> Audit::choose(size_t checks, size_t launches) {
  std::vector<bool> chosen(launches);
  for (size_t place = 0; place < launches; ++place) {
    chosen[place] = draw() % (launches - place) < checks;
    if (chosen[place]) --checks;
  }
  return chosen;
}

void Audit::use_spare(std::optional<size_t> spare) const {
  for (Array* array : written_) array->use_spare(spare);
}

/// Returns where the outputs of the checked launches will be.
std::vector<Region> Audit::blank_arrays(const std::vector<size_t>& sets, bool in_spares) {
  const size_t checks = sets.size();
  std::vector<Region> regions;
  const size_t read_back = draw() % checks;
  for (size_t check = 0; check < checks; ++check) {
    if (in_spares) use_spare(check);
    for (Array* array : written_) {
      array->load(sets[check]);
      array->fill(blank_, check == read_back);
      // The right answer to other inputs, for a kernel that would keep what looks right.
      if (input_sets_ && check == read_back && (in_spares || counts_.timed == 0) && array->is_output() &&
          !array->spec().is_restored()) {
        const auto& stale = array->expected_by_set.at((sets[check] + 2) % declared_->input_sets);
        workbench_->write(array->memory(), 0, stale.values->bytes());
      }
    }
    std::ranges::copy(output_regions(), std::back_inserter(regions));
  }
  use_spare(std::nullopt);
  workbench_->device().finish();
  return regions;
}

Sample Audit::time_batch(const Steps& steps, size_t launches, size_t checks) {
  // A launch that is alone needs no spare, so the largest arrays and those in host memory get none.
  const bool in_spares = launches > 1;
  const std::vector<bool> chosen = choose(checks, launches);
  // Where the inputs change, every launch is checked.
  const auto sets = input_sets_ ? input_sets_->load_batch(launches, {draw()}) : std::vector<size_t>(checks);
  const std::vector<Region> regions = blank_arrays(sets, in_spares);
  steps.before();
  if (input_sets_) input_sets_->evict_caches(digester_);

  const bool rotates_each_launch = in_spares && !declared_->varies_placement;
  std::vector<uint64_t> numbers;
  numbers.reserve(checks);
  const Sample sample = time_commands(workbench_->device(), launches, [&] {
    for (const bool is_checked : chosen) {
      ++workspace_->launch_number;
      if (is_checked && in_spares) use_spare(numbers.size());
      steps.launch();
      if (is_checked) {
        use_spare(std::nullopt);
        numbers.push_back(workspace_->launch_number);
      }
      if (rotates_each_launch) std::ranges::for_each(workspace_->arrays, &Array::rotate);
    }
  });

  steps.after();
  log(regions, numbers, sets);
  if (!rotates_each_launch) std::ranges::for_each(workspace_->arrays, &Array::rotate);
  counts_.timed += launches;
  return sample;
}

Sample Audit::time_last(const Steps& steps) {
  if (input_sets_) input_sets_->load_last();
  steps.before();
  if (input_sets_) input_sets_->evict_caches(digester_);
  ++workspace_->launch_number;
  const Sample sample = time_commands(workbench_->device(), 1, steps.launch);
  steps.after();
  ++counts_.timed;

  const std::vector<Region> regions = output_regions();
  const std::vector<Digest> digests = log(regions, {workspace_->launch_number}, {declared_->input_sets - 1});
  for (size_t i = 0; i < regions.size(); ++i) {
    last_digests_[outputs_[i]] = digests[i];
    if (regions[i].memory->host() != nullptr) continue;
    found_planted_error_ &= digester_.finds_planted_error(regions[i], digests[i], {draw()});
  }
  return sample;
}

std::vector<Digest> Audit::log(const std::vector<Region>& regions, const std::vector<uint64_t>& numbers,
                               const std::vector<size_t>& sets) {
  const Seconds when = timing_.elapsed();
  std::vector<Digest> digests = digester_.digests_of(regions);
  for (size_t i = 0; i < regions.size(); ++i) {
    const size_t launch = i / outputs_.size();
    logs_.at(outputs_[i % outputs_.size()])
        .add(regions[i], {digests[i], sets[launch], numbers[launch], when});
  }
  counts_.checked += numbers.size();
  return digests;
}

}  // namespace clgauge
