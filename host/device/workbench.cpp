#include "device/workbench.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "device/host_memory.hpp"
#include "os/machine.hpp"

namespace clgauge {
namespace {

/// A kernel says with `#error "CLGAUGE_UNSUPPORTED: reason"` that the compiler lacks something optional.
std::unique_ptr<Program> compile_or_decline(Device& device, const KernelSource& source, const Store& store) {
  try {
    return device.compile_for_run(source, store);
  } catch (const BuildFailure& failure) {
    constexpr std::string_view mark = "\"CLGAUGE_UNSUPPORTED: ";
    const size_t at = failure.log.find(mark);
    if (at == std::string::npos) throw;
    const std::string rest = failure.log.substr(at + mark.size());
    throw Unsupported(rest.substr(0, rest.find('"')));
  }
}

}  // namespace

const Workbench::Compiled& Workbench::compile(const KernelSource& source) {
  const std::string key = source.name + " " + source.key();
  if (!compiled_.contains(key)) {
    const Stopwatch compiling;
    auto program = compile_or_decline(*device_, source, store_);
    compiled_[key] = {std::move(program), compiling.elapsed()};
  }
  return compiled_.at(key);
}

ClockWatch* Workbench::clock() {
  if (device_->info().is_cpu()) return nullptr;
  if (!clock_) clock_.emplace(*device_, *compile(ClockWatch::probe_for(device_->info())).program);
  return &*clock_;
}

std::shared_ptr<Memory> Workbench::allocate(size_t bytes, Place place) {
  constexpr size_t step = 16 << 20;
  if (place != Place::pinned || bytes < step || device_->info().unified_memory)
    return device_->allocate(bytes, place);
  const size_t size =
      (bytes / step + 1) * step;  // An input's memory then fits an output with its guard zones.
  size_t held = size;
  for (const auto& [its_size, memory] : pinned_) {
    if (its_size >= bytes && memory.use_count() == 1) return memory;
    held += its_size;
  }
  if (size > device_->info().max_allocation_bytes || held > os::usable_memory_bytes() / 16)
    return device_->allocate(bytes, place);
  return pinned_.emplace(size, device_->allocate(size, place))->second;
}

HostSpan Workbench::staging(size_t bytes, size_t turn) {
  const size_t largest = std::min<size_t>(32 << 20, device_->info().max_allocation_bytes / 2 / 4096 * 4096);
  bytes = std::min(bytes, largest);
  if (bytes > staging_bytes_) {
    const size_t size = bytes > largest / 64 ? largest : largest / 64;
    staging_ = device_->allocate(2 * size, Place::pinned);
    staging_bytes_ = size;
  }
  return {staging_->host() + turn % 2 * staging_bytes_, bytes, Place::pinned};
}

void Workbench::write(const Memory& to, size_t offset, std::span<const std::byte> bytes) {
  if (to.host() != nullptr) return copy_parallel(to.host() + offset, bytes.data(), bytes.size());
  for (size_t done = 0, turn = 0; done < bytes.size(); ++turn) {
    const HostSpan piece = staging(bytes.size() - done, turn);
    copy_parallel(piece.data, bytes.data() + done, piece.bytes);
    if (turn > 0) device_->wait(0);
    device_->upload(0, to, offset + done, piece);
    done += piece.bytes;
    if (done < bytes.size()) device_->flush(0);
  }
  device_->finish();
}

void Workbench::read(const Region& region, const Reader& reader) {
  if (region.memory->host() != nullptr) return reader({region.memory->host() + region.offset, region.bytes});
  if (region.bytes == 0) return;
  size_t fetched = 0;
  const auto fetch = [&](size_t turn) {
    const HostSpan piece = staging(region.bytes - fetched, turn);
    // A read that the driver drops must not leave an earlier copy of the right data to be found.
    fill_parallel({piece.data, piece.bytes}, 0xFFFFFFFF);
    device_->download(0, piece, *region.memory, region.offset + fetched);
    fetched += piece.bytes;
    return std::span<const std::byte>{piece.data, piece.bytes};
  };
  auto arrived = fetch(0);
  device_->finish();
  for (size_t turn = 1; fetched < region.bytes; ++turn) {
    const auto next = fetch(turn);
    device_->flush(0);
    try {
      reader(std::exchange(arrived, next));
    } catch (...) {
      device_->wait(0);  // Else the piece could land on a later copy's data.
      throw;
    }
    device_->wait(0);
  }
  reader(arrived);
}

void Workbench::read_into(const Region& from, std::span<std::byte> to) {
  if (to.empty()) return;
  read({from.memory, from.offset, to.size()}, [&](std::span<const std::byte> piece) {
    copy_parallel(to.data(), piece.data(), piece.size());
    to = to.subspan(piece.size());
  });
}

void Workbench::require_answer() {
  std::array<std::byte, 64> bytes{};
  const HostSpan span{bytes.data(), bytes.size(), Place::pageable};
  const auto memory = device_->allocate(bytes.size(), Place::device);
  device_->upload(0, *memory, 0, span);
  device_->download(0, span, *memory, 0);
  device_->finish();
}

}  // namespace clgauge
