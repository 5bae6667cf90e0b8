#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "device/clock_watch.hpp"
#include "device/device.hpp"
#include "device/interference.hpp"
#include "device/store.hpp"
#include "os/sysfs.hpp"

namespace clgauge {

/// Bytes of an allocation.
struct Region {
  const Memory* memory;
  size_t offset;
  size_t bytes;
};

/// An open device, with what a worker keeps from one case to the next.
class Workbench {
 public:
  Workbench(Device& device, Seconds context_time, Store store = Store{})
      : device_(&device), context_time_(context_time), store_(std::move(store)) {}

  Device& device() const { return *device_; }
  Seconds context_time() const { return context_time_; }
  Store& store() { return store_; }

  /// Reads the device's sensors, if it has some.
  std::function<os::SensorReading()> sensors;
  /// If it is set, it finds what else uses the device.
  InterferenceWatch watch_interference;

  /// In a worker, for the device's peers.
  Backend* backend = nullptr;
  /// What a benchmark's `own_round` leaves for its next one. Any other case drops it.
  std::unique_ptr<Resource> kept_between_rounds;

  struct Compiled {
    std::unique_ptr<Program> program;
    Seconds compile_time;
  };
  /// Compiles a kernel once in a process.
  const Compiled& compile(const KernelSource& source);

  /// Null on a CPU, where the clock of one core says nothing of the others.
  ClockWatch* clock();

  /// Pinning takes many times as long as a transfer, so large pinned memory that a case has dropped goes to
  /// the next, with whatever it holds.
  std::shared_ptr<Memory> allocate(size_t bytes, Place place);

  /// Untimed copies, which are done when they return. They go through pinned memory, in pieces: the host
  /// works on one while the next is under way.
  void write(const Memory& to, size_t offset, std::span<const std::byte> bytes);
  using Reader = std::function<void(std::span<const std::byte>)>;
  void read(const Region& from, const Reader& reader);
  /// Fills `to` from the start of the region.
  void read_into(const Region& from, std::span<std::byte> to);

  /// Sends a few bytes to the device and back. A device that is gone throws, or never returns.
  void require_answer();

 private:
  /// Room for as much of `bytes` as fits. Successive turns get different halves of the memory.
  HostSpan staging(size_t bytes, size_t turn);

  Device* device_;
  Seconds context_time_;
  Store store_;
  std::map<std::string, Compiled> compiled_;
  std::optional<ClockWatch> clock_;
  std::unique_ptr<Memory> staging_;
  size_t staging_bytes_ = 0;                               ///< Of each half.
  std::multimap<size_t, std::shared_ptr<Memory>> pinned_;  ///< By size.
};

}  // namespace clgauge
