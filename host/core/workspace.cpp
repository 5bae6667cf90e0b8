#include "core/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "os/machine.hpp"

namespace clgauge {
namespace {

std::string mebibytes(size_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

void require_fits(const std::string& what, size_t needed, const std::string& limit_name, size_t limit) {
  if (needed <= limit) return;
  const std::string amount = mebibytes(needed) == mebibytes(limit)
                                 ? fmt::format("{} and {} bytes", mebibytes(limit), needed - limit)
                                 : mebibytes(needed);
  throw TooLarge(fmt::format("{} needs {}; {} is {}", what, amount, limit_name, mebibytes(limit)));
}

}  // namespace

Array& Workspace::add(ArraySpec spec, Workbench* workbench, const Array* repeated) {
  if (spec.type == scalar_of<double>) device.require(Feature::fp64);
  if (spec.place == Place::image) device.require(Feature::images);
  // In doubles, because the product of the sides may not fit in an integer.
  const auto& sides = spec.shape.sides;
  if (std::accumulate(sides.begin(), sides.end(), 1.0, std::multiplies<double>{}) >= 0x1p50) {
    throw Unsupported("the buffer '" + spec.name + "' is larger than any memory");
  }
  Array& added = arrays.emplace_back(std::move(spec), device, workbench, repeated);

  const bool is_on_device = added.spec().place == Place::device || added.spec().place == Place::image;
  if (is_on_device) device_bytes += added.allocated_bytes();
  if (added.spec().is_restored()) device_bytes += added.spec().bytes();
  if (!is_on_device || device.unified_memory) host_bytes += added.allocated_bytes();
  // An input's contents, or an output's expected values.
  if (repeated == nullptr) host_bytes += added.allocated_bytes();
  require_fits(
      "the buffer '" + added.spec().name + (added.guard_bytes() > 0 ? "', with its guard zones," : "'"),
      added.allocated_bytes(), "the device's allocation limit", device.max_allocation_bytes);
  require_fits("the case", device_bytes, "the device's memory", device.memory_bytes);
  require_fits("checking the case", host_bytes,
               "the share of host memory that clgauge will take, within ulimit -v and a container's limit,",
               os::usable_memory_bytes() / 4 * 3);
  return added;
}

size_t Workspace::spare_bytes() const {
  size_t taken = 0;
  for (const Array& array : arrays) taken += array.allocated_bytes() * std::max<size_t>(array.copies(), 1);
  const size_t memory =
      device.unified_memory ? std::min(device.memory_bytes, os::usable_memory_bytes()) : device.memory_bytes;
  return std::max(memory / 2, taken) - taken;
}

}  // namespace clgauge
