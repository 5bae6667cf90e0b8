#include "core/measure/input_sets.hpp"

#include <algorithm>

#include "device/limits.hpp"

namespace clgauge {
namespace {

size_t eviction_bytes(const DeviceInfo& device) {
  const size_t bytes = std::clamp<size_t>(2 * last_level_cache_bytes(device), 64 << 20, 512 << 20);
  return std::min(bytes, device.max_allocation_bytes / 8 * 4);
}

size_t input_bytes(const Workspace& workspace) {
  size_t bytes = 0;
  for (const Array& array : workspace.arrays) bytes += array.is_input() ? array.allocated_bytes() : 0;
  return std::max<size_t>(bytes, 1);
}

bool wants_cold_caches(const Declaration& declared) {
  return declared.defeat_caches && declared.job.sample_seconds > 0;
}

}  // namespace

InputSets::InputSets(const Declaration& declared, Workspace& workspace, Workbench& workbench)
    : declared_(&declared), workspace_(&workspace), workbench_(&workbench) {
  for (Array& array : workspace.arrays) {
    if (array.is_input() && array.spec().make_set) inputs_.push_back(&array);
  }
}

size_t InputSets::copies_for(const Declaration& declared, const Workspace& workspace) {
  constexpr size_t most_copies = 64;
  const size_t bytes = input_bytes(workspace);
  const size_t wanted =
      wants_cold_caches(declared) ? divide_up(2 * eviction_bytes(declared.device), bytes) : 2;
  return std::min(std::clamp<size_t>(wanted, 2, most_copies), 1 + workspace.spare_bytes() / 2 / bytes);
}

bool InputSets::outgrows_caches() const {
  return inputs_.empty() ||
         inputs_.front()->copies() * input_bytes(*workspace_) >= 2 * eviction_bytes(declared_->device);
}

size_t InputSets::largest_batch() const {
  return wants_cold_caches(*declared_) && !outgrows_caches() ? inputs_.front()->copies() : SIZE_MAX;
}

std::vector<size_t> InputSets::load_batch(size_t launches, Random random) {
  const size_t copies = inputs_.empty() ? launches : inputs_.front()->copies();
  std::vector<size_t> sets;
  for (size_t copy = 0; copy < copies; ++copy) {
    if (copy < launches) {
      const size_t held = inputs_.empty() ? latest_ : inputs_.front()->set();
      const size_t usual_sets = declared_->input_sets - 1;
      size_t set = random.bits(copy) % usual_sets;
      while (set == held || set == latest_) set = (set + 1) % usual_sets;
      for (Array* input : inputs_) input->load(set);
      sets.push_back(latest_ = set);
    }
    std::ranges::for_each(inputs_, &Array::rotate);
  }
  while (sets.size() < launches) sets.push_back(sets[sets.size() - copies]);
  return sets;
}

void InputSets::load_last() {
  for (Array& array : workspace_->arrays) array.load(declared_->input_sets - 1);
}

void InputSets::evict_caches(Digester& digester) {
  if (!wants_cold_caches(*declared_)) return;
  const size_t bytes = eviction_bytes(declared_->device);
  if (!other_data_) {
    other_data_ = workbench_->device().allocate(bytes, Place::device);
    workbench_->device().fill(0, *other_data_, poison_pattern, bytes);
  }
  // Writing would leave lines that the first launches then have to write back.
  digester.digests_of(std::array{Region{other_data_.get(), 0, bytes}});
}

}  // namespace clgauge
