#include "core/array.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/host_memory.hpp"

namespace clgauge {

size_t Array::guard_bytes() const { return is_output() ? 4096 : 0; }

size_t Array::allocated_bytes() const {
  return is_input() ? spec_.bytes() : (spec_.bytes() + 3) / 4 * 4 + 2 * guard_bytes();
}

std::span<const std::byte> Array::contents() {
  if (!contents_) contents_ = workbench_->store().get(spec_.key, spec_.bytes(), spec_.make);
  return contents_->bytes();
}

Array::Copy Array::with_guards(std::unique_ptr<Memory> whole) const {
  Copy copy{std::move(whole), nullptr};
  if (is_output() && spec_.place == Place::device) {
    copy.inner = workbench_->device().view(*copy.whole, guard_bytes(), spec_.bytes());
  }
  return copy;
}

void Array::place(size_t copies) {
  for (active_ = 0; active_ < copies; ++active_) {
    if (spec_.place == Place::image) {
      const auto& sides = spec_.shape.sides;
      const size_t width = spec_.shape.count() / sides[0] / 4;
      copies_.push_back({workbench_->device().make_image(width, sides[0], contents()), nullptr});
      continue;
    }
    copies_.push_back(with_guards(workbench_->device().allocate(allocated_bytes(), spec_.place)));
    if (is_input()) {
      workbench_->write(*copies_.back().whole, 0, contents());
    } else {
      poison();
    }
  }
  active_ = 0;
}

// Only the launch that is checked gets guard zones: NVIDIA's OpenCL copies a sub-buffer to the host when it
// is released, which takes longer than all the rest.
void Array::allocate_afresh(bool guarded) {
  auto whole =
      workbench_->device().allocate_briefly(guarded ? allocated_bytes() : spec_.bytes(), spec_.place);
  copies_.push_back(guarded ? with_guards(std::move(whole)) : Copy{std::move(whole), nullptr});
}

void Array::transfer() {
  Device& device = workbench_->device();
  if (is_output()) {
    if (!landing_) landing_ = std::make_unique<PageableMemory>(spec_.bytes());
    device.download(0, {landing_->host(), spec_.bytes(), Place::pageable}, memory(), 0);
  } else {
    device.upload(0, memory(), 0, {contents_->bytes().data(), spec_.bytes(), Place::pageable});
  }
}

const Memory& Array::memory() const {
  const Copy& copy = copies_.at(active_);
  return copy.inner ? *copy.inner : *copy.whole;
}

std::byte* Array::host() const {
  std::byte* whole = copies_.empty() ? nullptr : copies_[active_].whole->host();
  return whole == nullptr ? nullptr : whole + guard_bytes();
}

void Array::poison() {
  if (landing_) fill_parallel({landing_->host(), spec_.bytes()}, poison_pattern);
  const Memory& whole = *copies_.at(active_).whole;
  if (whole.host() != nullptr) return fill_parallel({whole.host(), allocated_bytes()}, poison_pattern);

  workbench_->device().fill(0, whole, poison_pattern, allocated_bytes());
  // A driver that has stopped running commands would leave the last launch's right answer in place.
  workbench_->read(whole, guard_bytes(), std::min<size_t>(spec_.bytes(), 256), [&](auto bytes) {
    if (!holds_poison(bytes)) {
      throw WrongResult("the device reported success and did not fill '" + spec_.name + "'");
    }
  });
}

void Array::read(const Workbench::Reader& reader) const {
  if (landing_) return reader({landing_->host(), spec_.bytes()});
  workbench_->read(*copies_.at(active_).whole, guard_bytes(), spec_.bytes(), reader);
}

void Array::compare(Comparison& comparison) const {
  read([&](auto bytes) { comparison.add(bytes); });
  const auto add_guard = [&](size_t first, size_t last) {
    auto offset = static_cast<int64_t>(first) - static_cast<int64_t>(guard_bytes());
    workbench_->read(*copies_.at(active_).whole, first, last - first, [&](auto bytes) {
      comparison.add_guard(bytes, offset);
      offset += std::ssize(bytes);
    });
  };
  add_guard(0, guard_bytes());
  add_guard(guard_bytes() + spec_.bytes(), allocated_bytes());
}

}  // namespace clgauge
