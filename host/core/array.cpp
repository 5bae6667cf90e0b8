#include "core/array.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "device/host_memory.hpp"

namespace clgauge {

Array::Array(ArraySpec spec, const DeviceInfo& device, Workbench* workbench, const Array* repeated)
    : spec_(std::move(spec)),
      // A simulator checks every access, and would take a guard zone for a part of the array.
      guard_bytes_((is_output() || spec_.is_guarded) && !device.is_simulator
                       ? std::max<size_t>(4096, device.alignment_bytes)
                       : 0),
      workbench_(workbench),
      repeated_(repeated) {}

size_t Array::allocated_bytes() const {
  return is_input() && guard_bytes_ == 0 ? spec_.bytes() : padded_bytes() + 2 * guard_bytes_;
}

std::span<const std::byte> Array::contents(size_t set) {
  auto& pages = contents_[spec_.make_set ? set : 0];
  if (!pages && spec_.make_set) {
    pages = workbench_->store().get(spec_.key + " set " + std::to_string(set), spec_.bytes(),
                                    [&](std::span<std::byte> to) { spec_.make_set(set, to); });
  }
  if (!pages) pages = workbench_->store().get(spec_.key, spec_.bytes(), spec_.make);
  return pages->bytes();
}

void Array::load(size_t set) {
  if (!is_input()) set_ = set;
  if (!is_input() || !spec_.make_set) return;
  Copy& copy = copies_.at(active_);
  copy.set = set;
  workbench_->write(*copy.whole, guard_bytes_, contents(set));
}

Array::Copy Array::with_guards(std::shared_ptr<Memory> whole) const {
  Copy copy{std::move(whole), nullptr, guard_bytes_};
  if (guard_bytes_ > 0 && spec_.place == Place::device) {
    copy.inner = workbench_->device().view(*copy.whole, guard_bytes_, spec_.bytes());
  }
  return copy;
}

void Array::place(size_t copies) {
  for (active_ = 0; active_ < copies; ++active_) {
    if (spec_.place == Place::image) {
      const ImageShape image = spec_.image();
      copies_.push_back({workbench_->device().make_image(image.width, image.height, contents()), nullptr});
      continue;
    }
    copies_.push_back(with_guards(workbench_->allocate(allocated_bytes(), spec_.place)));
    if (!is_input() || guard_bytes_ > 0) poison();
    const Array* placed = active_ > 0 ? this : repeated_;
    if (is_input() && placed != nullptr && spec_.place == Place::device) {
      workbench_->device().copy(0, *copies_.back().whole, *placed->copies_.front().whole, allocated_bytes());
    } else if (is_input()) {
      workbench_->write(*copies_.back().whole, guard_bytes_, contents());
    }
  }
  active_ = 0;
}

// Spares have no guard zones, and of the arrays that a total allocates only the last launch's have: NVIDIA's
// OpenCL copies a sub-buffer to the host when it is released, which takes longer than all the rest.
void Array::use_spare(std::optional<size_t> spare) {
  while (spare && spares_.size() <= *spare) {
    spares_.push_back({workbench_->allocate(padded_bytes(), spec_.place)});
  }
  spare_ = spare;
}

void Array::allocate_afresh(bool guarded) {
  auto whole =
      workbench_->device().allocate_briefly(guarded ? allocated_bytes() : padded_bytes(), spec_.place);
  copies_.push_back(guarded ? with_guards(std::move(whole)) : Copy{std::move(whole), nullptr});
}

void Array::transfer() {
  Device& device = workbench_->device();
  if (!on_host_) {
    on_host_ = std::make_unique<PageableMemory>(spec_.bytes());
    // The store's copy may be a mapped file, which a driver treats differently.
    if (is_input()) workbench_->write(*on_host_, 0, contents());
  }
  const HostSpan host{on_host_->host(), spec_.bytes(), Place::pageable};
  if (is_output()) {
    device.download(0, host, memory(), 0);
  } else {
    device.upload(0, memory(), 0, host);
  }
}

const Memory& Array::memory() const {
  const Copy& copy = active();
  return copy.inner ? *copy.inner : *copy.whole;
}

std::byte* Array::host() const {
  std::byte* whole = copies_.empty() ? nullptr : active().whole->host();
  return whole == nullptr ? nullptr : whole + active().guard_bytes;
}

Region Array::region() const {
  if (on_host_) return {on_host_.get(), 0, spec_.bytes()};
  return {active().whole.get(), active().guard_bytes, spec_.bytes()};
}

void Array::fill(uint32_t pattern, bool confirm) {
  // A download into memory that the CPU has in its caches takes half as long again.
  const auto fill_host = workbench_->device().info().unified_memory ? fill_parallel : fill_past_caches;
  if (on_host_) fill_host({on_host_->host(), spec_.bytes()}, pattern);
  const auto& [whole, inner, guard, set] = active();
  const size_t bytes = padded_bytes() + 2 * guard;
  if (whole->host() != nullptr) return fill_host({whole->host(), bytes}, pattern);

  workbench_->device().fill(0, *whole, pattern, bytes);
  if (confirm) confirm_fill(pattern);
  if (!spec_.is_restored()) return;
  restore();
  if (confirm) workbench_->device().finish();
}

// A driver that has stopped running commands would leave the last launch's right answer in place.
void Array::confirm_fill(uint32_t pattern) const {
  const Region start{active().whole.get(), active().guard_bytes, std::min<size_t>(spec_.bytes(), 256)};
  workbench_->read(start, [&](auto bytes) {
    if (!holds_pattern(bytes, pattern)) {
      throw WrongResult("the device reported success and did not fill '" + spec_.name + "'");
    }
  });
}

void Array::restore() {
  if (spec_.make_set) return workbench_->write(memory(), 0, contents());
  if (!original_) {
    original_ = workbench_->device().allocate(spec_.bytes(), Place::device);
    workbench_->write(*original_, 0, contents());
  }
  workbench_->device().copy(0, memory(), *original_, spec_.bytes());
}

void Array::compare(OutputCheck& check) const {
  read([&](auto bytes) { check.add(bytes); });
  compare_guards(check);
}

void Array::compare_guards(OutputCheck& check) const {
  const auto add_guard = [&](size_t first, size_t last) {
    auto offset = static_cast<int64_t>(first) - static_cast<int64_t>(guard_bytes_);
    workbench_->read({active().whole.get(), first, last - first}, [&](auto bytes) {
      check.add_guard(bytes, offset);
      offset += std::ssize(bytes);
    });
  };
  add_guard(0, guard_bytes_);
  add_guard(guard_bytes_ + spec_.bytes(), allocated_bytes());
}

}  // namespace clgauge
