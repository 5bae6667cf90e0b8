#include "bench/check/memory_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/random.hpp"
#include "base/text.hpp"
#include "core/measure/sampler.hpp"
#include "cpu_ref/harness/pattern.h"
#include "device/telemetry.hpp"

namespace clgauge {
namespace {

/// A launch on the largest piece has 32,768 work-groups, which any driver takes, and trips no watchdog.
constexpr size_t block_words = 1 << 13;
constexpr size_t block_bytes = 4 * block_words;
constexpr size_t largest_piece_bytes = 1 << 30;
/// The pieces double from this size, so that a slow device gets no more than it can test in time.
constexpr size_t first_piece_bytes = 4 << 20;
/// After a failed allocation, smaller ones are tried, down to this.
constexpr size_t smallest_piece_bytes = 1 << 20;
constexpr size_t most_pieces = 4096;
constexpr size_t records_per_piece = 8;
constexpr size_t most_wrong_words = 32;

std::string errors_text(const MemoryCoverage& coverage) {
  std::string text =
      fmt::format("{} in {} passes over the memory, in the bits {:#010x}",
                  counted(coverage.errors, "wrong word"), coverage.passes, coverage.wrong_bits);
  if (coverage.wrong_words.empty()) return text;
  const auto& [offset, expected, actual] = coverage.wrong_words.front();
  return text +
         fmt::format(". The word at offset {:#x} is {:#010x}, expected {:#010x}", offset, actual, expected);
}

void test_memory(const Job& job, Workbench& workbench, const Observer& observer, Outcome& outcome) {
  auto& kept = workbench.kept_between_rounds;
  if (!kept) kept = std::make_unique<MemoryTest>(workbench);
  dynamic_cast<MemoryTest&>(*kept).run(job, observer, outcome);
}

const Registration registration{
    {.id = "check.memory",
     .summary = "The memory test of clgauge check: writes patterns, and reads them back",
     .unit = units::gigabytes,
     .has_reference = false,
     .own_round = test_memory}};

}  // namespace

/// The arguments of `ref_pattern`.
struct MemoryTest::Pattern {
  uint32_t first;
  bool scrambles;
  uint32_t flip;
};

/// As in cl/harness/memory_test.cl.
struct MemoryTest::Findings {
  uint32_t blocks_read, errors, wrong_bits, recorded;
  std::array<std::array<uint32_t, 3>, records_per_piece> records;
};

std::array<KernelSource, 2> MemoryTest::sources_for(const DeviceInfo& device) {
  const auto source = [&](const std::string& name) {
    return KernelFiles{}.source(device.backend, "harness/memory_test.cl", name,
                                {{"WIDTH", device.runs_items_in_turn() ? "16" : "4"},
                                 {"AHEAD", device.runs_items_in_turn() ? "1" : "4"},
                                 {"BLOCK", std::to_string(block_words)},
                                 {"RECORDS", std::to_string(records_per_piece)}});
  };
  return {source("write_pattern"), source("read_pattern")};
}

void MemoryTest::build() {
  const auto [write, read] = sources_for(workbench_->device().info());
  write_ = workbench_->compile(write).program.get();
  read_ = workbench_->compile(read).program.get();
}

/// Some drivers compile a kernel, and tell its limit, only when it is launched.
void MemoryTest::try_kernels() {
  Device& device = workbench_->device();
  findings_ = device.allocate(most_pieces * sizeof(Findings), Place::device);
  pieces_.push_back({device.allocate(block_bytes, Place::device), 0, block_bytes});
  clear_findings();
  group_size_ = device.info().runs_items_in_turn()
                    ? 1
                    : std::bit_floor(std::min<size_t>(device.info().max_group_size, 256));
  for (bool launched = false; !launched; device.finish()) {
    try {
      enqueue_write(pieces_.front());
      enqueue_read(0, 0, 1);
      launched = true;
    } catch (const GroupTooLarge& refusal) {
      if (refusal.limit == 0 || refusal.limit >= group_size_) throw;
      group_size_ = std::bit_floor(refusal.limit);
    }
  }
  read_findings();
  pieces_.clear();
}

/// OpenCL's drivers find the memory for a buffer only when it is first used. It is read too, so that the time
/// for allocating bounds that of a pass.
void MemoryTest::add_piece(size_t bytes) {
  pieces_.push_back({workbench_->device().allocate(bytes, Place::device), coverage_.tested_bytes, bytes});
  try {
    enqueue_write(pieces_.back());
    enqueue_read(pieces_.size() - 1, 0, bytes / block_bytes);
    workbench_->device().wait(0);
  } catch (const DriverError&) {
    pieces_.pop_back();
    throw;
  }
  coverage_.tested_bytes += bytes;
}

void MemoryTest::allocate(const Job& job) {
  const auto in_blocks = [](size_t bytes) { return std::max<size_t>(bytes / block_bytes, 1) * block_bytes; };
  coverage_.wanted_bytes = in_blocks(job.memory_bytes);
  size_t largest = std::min(workbench_->device().info().max_allocation_bytes, largest_piece_bytes);
  for (const Stopwatch allocating; coverage_.tested_bytes < coverage_.wanted_bytes;) {
    const size_t so_far = coverage_.tested_bytes;
    const size_t bytes =
        in_blocks(std::min({largest, std::max(so_far, first_piece_bytes), coverage_.wanted_bytes - so_far}));
    if (pieces_.size() == most_pieces) {
      coverage_.shortfall = "the device's buffers are too small";
      return;
    }
    if (so_far > 0 && allocating.elapsed().count() * static_cast<double>(so_far + bytes) >
                          job.allocation_seconds * static_cast<double>(so_far)) {
      coverage_.shortfall = "the time was too short for more; give a longer --duration";
      return;
    }
    try {
      add_piece(bytes);
    } catch (const DriverError& refusal) {
      largest = bytes / 2;
      if (largest >= smallest_piece_bytes) continue;
      if (pieces_.empty()) throw;
      coverage_.shortfall = std::string("an allocation failed: ") + refusal.what();
      return;
    }
  }
}

/// The better of two writes of these pieces.
double MemoryTest::bytes_per_second(size_t first_piece, size_t end_piece) const {
  const auto chosen = std::span{pieces_}.subspan(first_piece, end_piece - first_piece);
  Seconds quickest = Seconds::max();
  for (int turn = 0; turn < 2; ++turn) {
    const Stopwatch writing;
    for (const Piece& piece : chosen) enqueue_write(piece);
    workbench_->device().finish();
    quickest = std::min(quickest, writing.elapsed());
  }
  return static_cast<double>(chosen.back().offset + chosen.back().bytes - chosen.front().offset) /
         quickest.count();
}

/// A driver that has given out more than is free moves buffers to the host's memory and back. Then all of
/// them together are far slower than the largest alone.
void MemoryTest::drop_paged_pieces() {
  constexpr double least_share = 0.6;
  const auto largest =
      static_cast<size_t>(std::ranges::max_element(pieces_, {}, &Piece::bytes) - pieces_.begin());
  const double resident = bytes_per_second(largest, largest + 1);
  while (pieces_.size() > largest + 1 && bytes_per_second(0, pieces_.size()) < least_share * resident) {
    coverage_.tested_bytes -= pieces_.back().bytes;
    coverage_.shortfall = "the driver kept the rest in the host's memory";
    pieces_.pop_back();
  }
}

MemoryTest::Pattern MemoryTest::pattern_of(const Piece& piece) const {
  const uint64_t pair = coverage_.passes / 2;
  const uint32_t complement = coverage_.passes % 2 == 0 ? 0 : ~0U;
  const uint64_t address = piece.offset / 4;
  if (pair % 2 == 0) {
    // A word holds only 32 bits of its address, so the others are mixed in.
    return {static_cast<uint32_t>(address), false,
            (static_cast<uint32_t>(address >> 32) * 0x9E3779B9U) ^ complement};
  }
  const uint64_t key = Random{Random{seed_}.bits(pair)}.bits(address);
  return {static_cast<uint32_t>(key), true, static_cast<uint32_t>(key >> 32) ^ complement};
}

void MemoryTest::enqueue_write(const Piece& piece) const {
  const auto [first, scrambles, flip] = pattern_of(piece);
  workbench_->device().launch(0, *write_,
                              NdRange::of_groups({piece.bytes / block_bytes, 1}, {group_size_, 1}),
                              std::array{Argument{.memory = piece.memory.get()}, Argument::word(first),
                                         Argument::word(scrambles ? 1 : 0), Argument::word(flip)});
}

void MemoryTest::enqueue_read(size_t piece, size_t first_block, size_t blocks) const {
  const auto [first, scrambles, flip] = pattern_of(pieces_[piece]);
  workbench_->device().launch(
      0, *read_, NdRange::of_groups({blocks, 1}, {group_size_, 1}),
      std::array{Argument{.memory = pieces_[piece].memory.get()}, Argument::word(first),
                 Argument::word(scrambles ? 1 : 0), Argument::word(flip), Argument::word(first_block),
                 Argument{.memory = findings_.get()}, Argument::word(piece)});
}

void MemoryTest::clear_findings() const {
  workbench_->device().fill(0, *findings_, 0, pieces_.size() * sizeof(Findings));
}

std::vector<MemoryTest::Findings> MemoryTest::read_findings() const {
  std::vector<Findings> findings(pieces_.size());
  const auto bytes = std::as_writable_bytes(std::span{findings});
  workbench_->read_into({findings_.get(), 0, bytes.size()}, bytes);
  return findings;
}

void MemoryTest::count_errors(const Piece& piece, const Findings& findings) {
  if (findings.blocks_read != piece.bytes / block_bytes) {
    throw WrongResult(fmt::format("the device reported success, and read {} of the {} blocks of a buffer",
                                  findings.blocks_read, piece.bytes / block_bytes));
  }
  coverage_.errors += findings.errors;
  coverage_.wrong_bits |= findings.wrong_bits;
  auto& known = coverage_.wrong_words;
  for (const auto& [index, expected, actual] :
       std::span{findings.records}.first(std::min<size_t>(findings.recorded, records_per_piece))) {
    const uint64_t offset = piece.offset + uint64_t{4} * index;
    if (known.size() < most_wrong_words &&
        std::ranges::count(known, offset, &MemoryCoverage::WrongWord::offset) == 0) {
      known.push_back({offset, expected, actual});
    }
  }
}

/// The device under test judges itself. So the host spoils one bit, and the device must report just that,
/// against the word that plain C expects there.
void MemoryTest::require_planted_error_found() const {
  const Random random{Random{~seed_}.bits(coverage_.passes)};
  const size_t number = random.bits(0) % pieces_.size();
  const Piece& piece = pieces_[number];
  const auto index = static_cast<uint32_t>(random.bits(1) % (piece.bytes / 4));
  const auto [first, scrambles, flip] = pattern_of(piece);
  const uint32_t right = ref_pattern(index, first, scrambles, flip);
  const uint32_t spoilt = right ^ (1U << random.bits(2) % 32);
  workbench_->write(*piece.memory, size_t{4} * index, std::as_bytes(std::span{&spoilt, 1}));
  clear_findings();
  enqueue_read(number, index / block_words, 1);
  const Findings findings = read_findings()[number];
  if (findings.errors != 1 || findings.records[0] != std::array{index, right, spoilt}) {
    throw WrongResult(
        fmt::format("one bit was flipped on purpose at offset {:#x}, and the device reported {} in its place",
                    piece.offset + uint64_t{4} * index,
                    findings.errors == 1 ? "another error" : counted(findings.errors, "error")));
  }
}

Seconds MemoryTest::make_pass() {
  clear_findings();
  workbench_->device().finish();
  const Sample sample = time_commands(workbench_->device(), 1, [&] {
    for (const Piece& piece : pieces_) enqueue_write(piece);
    for (size_t i = 0; i < pieces_.size(); ++i) enqueue_read(i, 0, pieces_[i].bytes / block_bytes);
  });
  const std::vector<Findings> findings = read_findings();
  for (size_t i = 0; i < pieces_.size(); ++i) count_errors(pieces_[i], findings[i]);
  if (coverage_.errors == 0) require_planted_error_found();
  ++coverage_.passes;
  return Seconds{sample.host_seconds};
}

Round MemoryTest::test_for(Seconds duration) {
  const uint64_t passes_before = coverage_.passes;
  SensorWatch watch(workbench_->sensors);
  Seconds busy{0};
  // Only a pattern and its complement together show a bit that is stuck.
  for (const Stopwatch testing; busy == Seconds{0} || testing.elapsed() < duration;) {
    busy += make_pass();
    busy += make_pass();
  }
  const os::SensorReading reading = watch.stop();
  const double seconds = busy.count() / static_cast<double>(coverage_.passes - passes_before);
  const auto bytes = static_cast<double>(coverage_.tested_bytes);
  const auto reasons =
      believable_throttling(reading, static_cast<double>(workbench_->device().info().clock_mhz));
  return {.value = units::gigabytes.value(2 * bytes, seconds),
          .seconds = {seconds},
          .work = 2 * bytes,
          .bytes = bytes,
          .timer = "host",
          .telemetry = reading.values,
          .throttled_by = {reasons.begin(), reasons.end()}};
}

void MemoryTest::run(const Job& job, const Observer& observer, Outcome& outcome) {
  seed_ = job.seed;
  const bool is_first = pieces_.empty();
  if (is_first) {
    if (observer) observer("building", {});
    build();
  }
  if (observer) observer("running", {});
  const Interference interference =
      workbench_->watch_interference ? workbench_->watch_interference() : Interference{};
  if (is_first) {
    try_kernels();
    allocate(job);
    if (job.memory_may_page && coverage_.tested_bytes > workbench_->device().info().memory_bytes / 4)
      drop_paged_pieces();
  }
  outcome.memory = coverage_;
  outcome.rounds = {test_for(Seconds{job.sustain_seconds})};
  outcome.memory = coverage_;
  if (coverage_.errors > 0) throw WrongResult(errors_text(coverage_));
  for (const auto& cause : interference ? interference() : std::vector<std::string>{})
    outcome.mark_disturbed(cause);
}

}  // namespace clgauge
