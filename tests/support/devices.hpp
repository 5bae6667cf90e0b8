#pragma once

#include <vector>

#include "base/random.hpp"
#include "core/job.hpp"
#include "device/workbench.hpp"

namespace clgauge::test {

/// PoCL, in this process.
Device& pocl();

/// A round of the memory test, which has this long to allocate.
Outcome test_memory(Workbench& workbench, uint64_t bytes, double allocation_seconds = 0);

/// Passes every call on to a real device; a test overrides what it wants to go wrong.
class Relay : public Device {
 public:
  explicit Relay(Device& real) : real_(&real) {}

  const DeviceInfo& info() const override { return real_->info(); }
  std::unique_ptr<Memory> allocate(size_t bytes, Place place) override {
    return real_->allocate(bytes, place);
  }
  std::unique_ptr<Memory> view(const Memory& whole, size_t offset, size_t bytes) override {
    return real_->view(whole, offset, bytes);
  }
  std::unique_ptr<Memory> make_image(size_t width, size_t height,
                                     std::span<const std::byte> pixels) override {
    return real_->make_image(width, height, pixels);
  }
  std::unique_ptr<Program> compile(const KernelSource& source) override {
    auto program = real_->compile(source);
    if (source.name == "digest") digest_ = program.get();
    return program;
  }
  void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
              std::span<const Argument> arguments) override {
    real_->launch(queue_index, program, range, arguments);
  }
  void upload(QueueIndex queue_index, const Memory& to, size_t offset, HostSpan from) override {
    real_->upload(queue_index, to, offset, from);
  }
  void download(QueueIndex queue_index, HostSpan to, const Memory& from, size_t offset) override {
    real_->download(queue_index, to, from, offset);
  }
  void copy(QueueIndex queue_index, const Memory& to, const Memory& from, size_t bytes) override {
    real_->copy(queue_index, to, from, bytes);
  }
  void fill(QueueIndex queue_index, const Memory& to, uint32_t pattern, size_t bytes) override {
    real_->fill(queue_index, to, pattern, bytes);
  }
  void flush(QueueIndex queue_index) override { real_->flush(queue_index); }
  void wait(QueueIndex queue_index) override { real_->wait(queue_index); }
  void call_back(QueueIndex queue_index, std::function<void()>& function) override {
    real_->call_back(queue_index, function);
  }
  void depend(QueueIndex waiting, QueueIndex awaited) override { real_->depend(waiting, awaited); }
  void open_out_of_order(QueueIndex queue_index) override { real_->open_out_of_order(queue_index); }
  void close_extra_queues() override { real_->close_extra_queues(); }
  void finish() override { real_->finish(); }
  std::optional<Seconds> time(const std::function<void()>& enqueue) override { return real_->time(enqueue); }

 protected:
  /// Whether it is the harness's own kernel, and not one under test.
  bool is_digest(const Program& program) const { return &program == digest_; }

 private:
  Device* real_;
  const Program* digest_ = nullptr;
};

/// Numbers as a case's inputs have them.
template <class T>
std::vector<T> random_values(size_t count, uint64_t seed, Uniform range = {}) {
  std::vector<T> values(count);
  fill_random(std::as_writable_bytes(std::span{values}), scalar_of<T>, range, {seed});
  return values;
}

/// Runs one round of a case, which must be `ok`.
Outcome require_ok(Workbench& workbench, const Case& bench_case, uint64_t seed = 1);

/// The cases of one benchmark and variant in `smoke`, with settings as `--set` takes them.
std::vector<Case> cases_of(const std::string& benchmark, const std::vector<std::string>& settings,
                           const std::string& variant = "portable");

/// PoCL, describing itself as another device.
class PoclAs final : public Relay {
 public:
  explicit PoclAs(DeviceInfo info) : Relay(pocl()), info_(std::move(info)) {}
  const DeviceInfo& info() const override { return info_; }

 private:
  DeviceInfo info_;
};

/// With wide SIMD units, so that kernels get a GPU's parameters.
Device& pocl_as_gpu();

/// The cases of a suite whose launches come from a host file, and not from a library. PoCL cannot run
/// `intrinsic`.
std::vector<Case> own_cases(const std::string& suite, const std::string& backend = "opencl",
                            bool with_intrinsic = false);

/// Each distinct kernel that these suites would compile for a device, with the case.
std::vector<std::pair<Case, KernelSource>> kernels_for(const DeviceInfo& device,
                                                       const std::vector<std::string>& suites);

/// A discrete GPU with these traits, and plenty of memory.
DeviceInfo gpu(const std::string& backend, size_t simd_width, size_t max_group_size, size_t local_kib,
               bool fp64);

}  // namespace clgauge::test
