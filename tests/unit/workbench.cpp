// The untimed copies and the memory that a worker keeps.

#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// Makes each copy either at once or as late as it may, and takes small pieces only.
class Copier final : public Relay {
 public:
  explicit Copier(bool late) : Relay(pocl()), info_(pocl().info()), late_(late) {
    info_.max_allocation_bytes = 16 << 10;
  }
  const DeviceInfo& info() const override { return info_; }
  void upload(QueueIndex index, const Memory& to, size_t offset, HostSpan from) override {
    give([=, this, &to] { Relay::upload(index, to, offset, from); });
  }
  void download(QueueIndex index, HostSpan to, const Memory& from, size_t offset) override {
    give([=, this, &from] { Relay::download(index, to, from, offset); });
  }
  void wait(QueueIndex) override { finish(); }
  void finish() override {
    for (const auto& command : std::exchange(pending, {})) command();
    Relay::finish();
  }

  std::vector<std::function<void()>> pending;

 private:
  void give(std::function<void()> command) {
    pending.push_back(std::move(command));
    if (!late_) finish();
  }

  DeviceInfo info_;
  bool late_;
};

}  // namespace

TEST_CASE("an untimed copy in many pieces arrives whole however early or late the driver makes each") {
  for (const bool late : {false, true}) {
    Copier device(late);
    Workbench workbench(device, {});
    for (const size_t size : {1, 8192, 8193, 16384, 100'001}) {
      const auto sent = random_values<uint8_t>(size, size);
      const auto memory = device.allocate(4 + size, Place::device);
      workbench.write(*memory, 4, std::as_bytes(std::span{sent}));
      CHECK(device.pending.empty());
      std::vector<uint8_t> back(size);
      workbench.read_into({memory.get(), 4, size}, std::as_writable_bytes(std::span{back}));
      CHECK(back == sent);
    }
  }
}

TEST_CASE("a reader that fails leaves no piece under way") {
  Copier device(true);
  Workbench workbench(device, {});
  const auto memory = device.allocate(100'000, Place::device);
  CHECK_THROWS_AS(workbench.read({memory.get(), 0, 100'000}, [](auto) { throw WrongResult("no"); }),
                  WrongResult);
  CHECK(device.pending.empty());
}

TEST_CASE("large pinned memory is used again once it is dropped and never before") {
  PoclAs device(gpu("opencl", 32, 1024, 48, true));
  Workbench workbench(device, {});
  constexpr size_t bytes = 16 << 20;
  auto first = workbench.allocate(bytes, Place::pinned);
  const auto second = workbench.allocate(bytes, Place::pinned);
  CHECK(first != second);
  const std::weak_ptr<Memory> dropped = std::exchange(first, nullptr);
  const auto gets_it = [&](size_t size, Place place) {
    const auto memory = workbench.allocate(size, place);
    return memory == dropped.lock();
  };
  CHECK_FALSE(gets_it(3 * bytes, Place::pinned));
  CHECK_FALSE(gets_it(bytes, Place::pageable));
  CHECK(gets_it(bytes + 8192, Place::pinned));
}

}  // namespace clgauge::test
