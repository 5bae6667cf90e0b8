// The digests by which timed launches are checked.

#include <set>

#include "core/measure/digest.hpp"
#include "core/run.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

constexpr uint32_t blank = 0x3EB43EB4;

/// The digests of the same bytes on the device and in host memory.
std::vector<Digest> digests_of(Device& device, std::vector<uint8_t> bytes) {
  Workbench workbench(device, {});
  const size_t size = bytes.size();
  while (bytes.size() % 4 != 0) bytes.push_back(static_cast<uint8_t>(blank >> 8 * (bytes.size() % 4)));
  std::vector<std::unique_ptr<Memory>> memories;
  std::vector<Region> regions;
  for (const Place place : {Place::device, Place::pageable}) {
    const Memory& memory = *memories.emplace_back(device.allocate(4096 + bytes.size(), place));
    workbench.write(memory, 4096, std::as_bytes(std::span{bytes}));
    regions.push_back({&memory, 4096, size});
  }
  return Digester(workbench, device.info(), blank).digests_of(regions);
}

}  // namespace

TEST_CASE("the device's digest is plain C's at any size and with either width of loads") {
  for (Device* device : {&pocl(), &pocl_as_gpu()}) {
    for (const size_t size : {1, 4, 63, 64, 65535, 65536, 65540, 1'000'003}) {
      const auto digests = digests_of(*device, random_values<uint8_t>(size, size));
      CHECK_MESSAGE(digests[0] == digests[1], size);
      CHECK(digests[0] != Digest{});
    }
  }
}

TEST_CASE("a digest changes with every bit and with the order of the words") {
  auto bytes = random_values<uint8_t>(23, 1);
  std::set<Digest> seen{digests_of(pocl(), bytes)[0]};
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= 1 << bit % 8;
    CHECK(seen.insert(digests_of(pocl(), bytes)[0]).second);
    bytes[bit / 8] ^= 1 << bit % 8;
  }
  std::rotate(bytes.begin(), bytes.begin() + 4, bytes.begin() + 8);
  CHECK(seen.insert(digests_of(pocl(), bytes)[0]).second);
}

TEST_CASE("a gap has one digest whether it holds poison or the blank") {
  CHECK(digests_of(pocl(), {1, 0x7F, 3, 0x7F, 0xF5}) == digests_of(pocl(), {1, 0x3E, 3, 0x3E, 0xB4}));
}

TEST_CASE("a later round needs no reference for the output that the first accepted and does for any other") {
  struct Spoiling : Relay {
    Spoiling() : Relay(pocl()) {}
    bool is_on = false;
    void launch(QueueIndex queue, const Program& program, const NdRange& range,
                std::span<const Argument> arguments) override {
      Relay::launch(queue, program, range, arguments);
      if (is_on && !is_digest(program)) fill(queue, *arguments[0].memory, 0, 4);
    }
  } device;
  const os::TempFolder folder;
  Workbench workbench(device, {}, Store{folder.path()});
  const auto round = [&](uint64_t number) {
    return execute(built_in(),
                   {.bench_case = cases_of("math.vector_add", {"n=300000", "timing=kernel"}).at(0),
                    .round = number,
                    .rounds = 3},
                   workbench);
  };
  CHECK(round(0).rounds.at(0).cold_start.contains("reference"));
  CHECK(!round(1).rounds.at(0).cold_start.contains("reference"));
  device.is_on = true;
  CHECK(round(2).status == Status::wrong);
}

TEST_CASE("a driver whose digests are all alike fails the planted error") {
  struct Blind : Relay {
    Blind() : Relay(pocl()) {}
    void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
                std::span<const Argument> arguments) override {
      if (!is_digest(program)) Relay::launch(queue_index, program, range, arguments);
    }
  } device;
  Workbench workbench(device, {});
  const Outcome outcome = execute(built_in(), {.bench_case = cases_of("memory.write", {}).at(0)}, workbench);
  CHECK(outcome.status == Status::wrong);
  CHECK_CONTAINS(outcome.message, "missed a bit that was flipped on purpose");
}

TEST_CASE("a driver that drops the blanks is wrong") {
  struct Stale : Relay {
    Stale() : Relay(pocl()) {}
    void fill(QueueIndex queue_index, const Memory& to, uint32_t pattern, size_t bytes) override {
      if (pattern == poison_pattern || pattern == 0) Relay::fill(queue_index, to, pattern, bytes);
    }
  } device;
  Workbench workbench(device, {});
  CHECK_CONTAINS(execute(built_in(), {.bench_case = cases_of("memory.write", {}).at(0)}, workbench).message,
                 "did not fill 'to'");
}

TEST_CASE("the launches that are checked lie at other places in each batch") {
  struct Places : Relay {
    Places() : Relay(pocl()) {}
    void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
                std::span<const Argument> arguments) override {
      if (is_digest(program)) return Relay::launch(queue_index, program, range, arguments);
      if (unchecked == nullptr) unchecked = arguments[0].memory;
      batch += arguments[0].memory == unchecked ? '.' : 'c';
    }
    std::optional<Seconds> time(const std::function<void()>& enqueue) override {
      batch.clear();
      const auto time = Relay::time(enqueue);
      if (batch.size() > 100) batches.insert(batch);
      return time;
    }
    const Memory* unchecked = nullptr;
    std::string batch;
    std::multiset<std::string> batches;
  } device;
  Workbench workbench(device, {});
  execute(built_in(), {.bench_case = cases_of("memory.write", {}).at(0)}, workbench);
  REQUIRE(device.batches.size() >= 3);
  for (const std::string& batch : device.batches) {
    CHECK(device.batches.count(batch) == 1);
    CHECK(std::ranges::count(batch, 'c') == 16);
  }
}

TEST_CASE("a device with no room for a spare output has its launches timed alone and all checked") {
  DeviceInfo info = pocl().info();
  info.memory_bytes = 200'000;
  PoclAs device(info);
  Workbench workbench(device, {});
  const Outcome outcome = require_ok(workbench, cases_of("memory.write", {}).at(0));
  CHECK(outcome.rounds.at(0).batch == 1);
  CHECK(outcome.launches.value_or(Launches{}).checked == outcome.rounds.at(0).seconds.size());
}

TEST_CASE("a round whose launches are all checked makes up for the checks that the case lacks") {
  DeviceInfo info = pocl().info();
  info.memory_bytes = 200'000;
  PoclAs device(info);
  Workbench workbench(device, {});
  const auto checked_after = [&](Launches earlier) {
    const Job job{.bench_case = cases_of("memory.write", {}).at(0),
                  .round = 4,
                  .rounds = 5,
                  .earlier_launches = earlier};
    return execute(built_in(), job, workbench).launches.value_or(Launches{}).checked;
  };
  CHECK(checked_after({.timed = 5000, .checked = 30}) >= 34);
  CHECK(checked_after({.timed = 30, .checked = 30}) < 13);
}

TEST_CASE("a buffer beyond a gibibyte is filled and copied whole") {
  Workbench workbench(pocl(), {});
  constexpr size_t bytes = (size_t{1} << 30) + 70004;
  const auto from = pocl().allocate(bytes + 4, Place::device);
  const auto to = pocl().allocate(bytes + 4, Place::device);
  const std::array<uint32_t, 1> guard{7};
  workbench.write(*from, bytes, std::as_bytes(std::span{guard}));
  pocl().fill(0, *from, blank, bytes);
  pocl().copy(0, *to, *from, bytes + 4);
  size_t filled = 0;
  workbench.read({to.get(), 0, bytes + 4}, [&](std::span<const std::byte> piece) {
    const auto* words = reinterpret_cast<const uint32_t*>(piece.data());
    for (size_t i = 0; i < piece.size() / 4; ++i) filled += words[i] == blank ? 4 : 0;
  });
  CHECK(filled == bytes);
}

}  // namespace clgauge::test
