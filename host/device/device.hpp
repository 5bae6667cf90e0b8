#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "device/kernel_source.hpp"
#include "device/nd_range.hpp"
#include "device/store.hpp"
#include "results/result.hpp"

namespace clgauge {

/// The base of what a backend hands out: it owns a driver's handle, and so is not copied.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

/// Where an array lives: in a buffer or an image on the device, or in one of the kinds of host memory that
/// transfers start from.
enum class Place { device, image, pageable, pinned, mapped };

class Memory : public Resource {
 public:
  /// Where the host reads and writes it; null for a driver's device memory.
  virtual std::byte* host() const { return nullptr; }
};

/// A compiled kernel.
class Program : public Resource {
 public:
  /// What the driver gives for the kernel's file; empty if it gives nothing.
  virtual std::string binary() const { return ""; }
  /// The registers and the memory that it needs.
  virtual KernelCode resources() const { return {}; }
};

struct HostSpan {
  std::byte* data;
  size_t bytes;
  Place place;
};

/// A kernel argument: device memory, or else the first `size` bytes of `scalar`.
struct Argument {
  const Memory* memory = nullptr;
  uint64_t scalar = 0;
  size_t size = 0;
  bool is_iterations = false;  ///< A peak kernel's loop count.

  const std::byte* bytes = nullptr;  ///< In place of `scalar`, for a vector or a struct.
  /// `size` bytes of local memory. CUDA passes nothing for it, and adds it to the dynamic shared memory.
  bool is_local = false;
  const SamplerState* sampler = nullptr;  ///< Only OpenCL takes it.

  /// A `uint`.
  static Argument word(uint64_t value) {
    return {.scalar = static_cast<uint32_t>(value), .size = sizeof(uint32_t)};
  }
};

/// Numbers a device's in-order queues (streams in CUDA), which come into being on first use.
using QueueIndex = size_t;

/// What a backend implements. Commands are asynchronous until `finish`; failures are exceptions.
class Device : public Resource {
 public:
  virtual const DeviceInfo& info() const = 0;
  /// Of its own memory, if the driver says.
  virtual std::optional<size_t> free_bytes() const { return std::nullopt; }

  virtual std::unique_ptr<Memory> allocate(size_t bytes, Place place) = 0;
  /// Memory for a single launch on the first queue. Once it is dropped, `finish` gives it back to the driver.
  virtual std::unique_ptr<Memory> allocate_briefly(size_t bytes, Place place) {
    return allocate(bytes, place);
  }
  /// A part of device memory, to be passed to kernels. `offset` is a multiple of 4096 and of the
  /// device's alignment.
  virtual std::unique_ptr<Memory> view(const Memory& whole, size_t offset, size_t bytes) = 0;
  /// A read-only RGBA image: of normalised bytes, or of 32-bit integers if there are 16 bytes for each pixel.
  /// Only for a device that has images.
  virtual std::unique_ptr<Memory> make_image(size_t /*width*/, size_t /*height*/,
                                             std::span<const std::byte> /*pixels*/) {
    throw Unsupported("the device has no images");
  }
  /// An image whose pixels come and go by `copy`. Only OpenCL has it.
  virtual std::unique_ptr<Memory> allocate_image(const ImageShape& /*shape*/) {
    throw Unsupported("the device has no images");
  }
  virtual std::unique_ptr<Program> compile(const KernelSource& source) = 0;
  /// The same, for a kernel that later rounds need too. A backend without a quick cache keeps it in `store`.
  virtual std::unique_ptr<Program> compile_for_run(const KernelSource& source, const Store& /*store*/) {
    return compile(source);
  }

  virtual void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
                      std::span<const Argument> arguments) = 0;
  virtual void upload(QueueIndex queue_index, const Memory& to, size_t offset, HostSpan from) = 0;
  virtual void download(QueueIndex queue_index, HostSpan to, const Memory& from, size_t offset) = 0;
  virtual void copy(QueueIndex queue_index, const Memory& to, const Memory& from, size_t bytes) = 0;
  /// `bytes` is a multiple of 4.
  virtual void fill(QueueIndex queue_index, const Memory& to, uint32_t pattern, size_t bytes) = 0;
  /// Makes sure that a queue's commands start, and does not wait for them.
  virtual void flush(QueueIndex /*queue_index*/) {}
  /// Waits for one queue.
  virtual void wait(QueueIndex /*queue_index*/) { finish(); }
  /// The same, through an event.
  virtual void wait_by_event(QueueIndex queue_index) { wait(queue_index); }
  /// Has a thread of the driver call the function once a queue's commands are done. It must live until then.
  virtual void call_back(QueueIndex /*queue_index*/, std::function<void()>& /*function*/) {
    throw Unsupported("the backend has no callbacks");
  }
  /// Makes the next commands of one queue wait, through an event, for those that another has been given.
  virtual void depend(QueueIndex /*waiting*/, QueueIndex /*awaited*/) {
    throw Unsupported("the backend has no dependencies between queues");
  }
  /// Has the next new queue run its commands in any order. It does nothing if that queue is already there.
  virtual void open_out_of_order(QueueIndex /*queue_index*/) {
    throw Unsupported("the backend has no out-of-order queues");
  }
  /// Gives up every queue but the first, all being idle, so that they cost the next case nothing.
  virtual void close_extra_queues() {}
  /// Waits for every queue.
  virtual void finish() = 0;

  /// Puts markers before and after the commands that `enqueue` gives, on every queue, and waits.
  /// Returns the time between them by the device's own clock, if it has one.
  virtual std::optional<Seconds> time(const std::function<void()>& enqueue) = 0;
};

/// A buffer on each of several devices, which are numbered in the order in which they were opened. Each call
/// returns when it is done.
class Peers : public Resource {
 public:
  virtual void write(size_t peer, std::span<const std::byte> bytes) = 0;
  virtual void read(size_t peer, std::span<std::byte> bytes) = 0;
  /// A whole buffer that `write` has just filled, by the most direct way.
  virtual void copy(size_t from, size_t to) = 0;
  /// The same for pairs that the driver takes to be equally well linked.
  virtual int route(size_t /*from*/, size_t /*to*/) const { return 0; }
};

/// The devices that one worker sees.
class Backend : public Resource {
 public:
  /// Throws with the reason if there is no device.
  virtual std::vector<DeviceInfo> devices() = 0;
  /// Why each device that `devices` has left out cannot be used.
  virtual std::vector<std::string> unusable() const { return {}; }
  /// `index` counts in the list that `devices` returned.
  virtual std::unique_ptr<Device> open(size_t index) = 0;
  virtual std::unique_ptr<Peers> open_peers(const std::vector<uint64_t>& /*indices*/, size_t /*bytes*/) {
    throw Unsupported("the backend has no copies between devices");
  }
};

}  // namespace clgauge
