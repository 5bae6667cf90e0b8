// memory.read, .write, .copy and .triad: one kernel file and one way to walk the arrays.

#include "cpu_ref/memory/stream.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "bench/parameters.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

struct Defaults {
  size_t group, width, most_unroll, streams;
};
constexpr Defaults cpu_reading{.group = 16, .width = 16, .most_unroll = 1024, .streams = 8};
constexpr Defaults cpu_writing{.group = 16, .width = 16, .most_unroll = 1024, .streams = 1};
/// Short-lived groups let every compute unit go at its own pace, so that all of them end together.
constexpr Defaults gpu_reading{.group = 1024, .width = 4, .most_unroll = 4, .streams = 2};
constexpr Defaults gpu_writing{.group = 1024, .width = 4, .most_unroll = 1, .streams = 4};

/// The words that a case touches, and how its work-items share them.
class Stream {
 public:
  explicit Stream(Run& run, bool only_reads = false) : run_(&run), words(run.axis<size_t>("bytes") / 4) {
    const auto stride = run.axis<size_t>("stride");
    const auto offset = run.axis<size_t>("offset");
    Run::require(offset < words, "the offset is past the end of the buffer");
    access = {divide_up(words - offset, stride), stride, offset};

    if (stride == 1) run.bounded_by(Peak::memory);

    const bool cpu = run.device().is_cpu();
    const auto can_access = [&](size_t width) { return width == 1 || (stride == 1 && offset % width == 0); };
    const Defaults& reading = cpu ? cpu_reading : gpu_reading;
    const Defaults& writing = cpu ? cpu_writing : gpu_writing;
    const Defaults& defaults = only_reads ? reading : writing;
    group_ = run.group_size(defaults.group);
    const size_t width = declare_vector_width(run, can_access(defaults.width) ? defaults.width : 1);
    // Small arrays are spread over the whole device before any item takes more of them.
    const size_t accesses_per_item = access.count / (width * group_ * run.device().compute_units);
    const size_t least_unroll = std::bit_ceil(access.count / (width * group_) / run.device().max_groups + 1);
    const size_t unroll = run.parameter(
        "UNROLL", std::max(least_unroll, std::min(std::bit_floor(accesses_per_item), defaults.most_unroll)));
    if (cpu) run.alternatives({"GROUP", "LANES", "STREAMS"}, {{32, 2, 16}, {group_, 1, 4}});
    lanes_ = run.parameter("LANES", cpu ? 1 : group_);
    // A stream of less than a page gives a CPU's prefetcher nothing to follow.
    const size_t shortest = cpu ? 64 : 1;
    const size_t streams =
        run.parameter("STREAMS", unroll % shortest == 0 ? std::gcd(unroll / shortest, defaults.streams) : 1);
    Run::require(unroll % streams == 0, "STREAMS must divide UNROLL");
    Run::require(can_access(width), "WIDTH must be 1 for strided or misaligned access");
    Run::require(group_ % lanes_ == 0, "LANES must divide GROUP");
    require_at_most("STREAMS", streams, 1024);
    require_at_most("GROUP x UNROLL x WIDTH", group_ * unroll * width, 1 << 28);
    items_ = divide_up(access.count, group_ * unroll * width) * group_;
    block = lanes_ * unroll * width;
  }

  const Kernel& kernel(const std::string& name) const {
    return run_->kernel(
        "memory/stream.cl", name,
        {{"STRIDE", std::to_string(access.stride)}, {"OFFSET", std::to_string(access.offset)}});
  }
  Grid grid() const { return {items_, group_}; }
  size_t blocks() const { return items_ / lanes_; }
  uint64_t count() const { return access.count; }

 private:
  Run* run_;
  size_t group_, lanes_, items_;

 public:
  size_t words;
  RefAccess access{};
  size_t block;  ///< The words that LANES items share.
};

void read(Run& run) {
  const Stream stream(run, true);
  const auto from = run.random<uint32_t>("from", stream.words);
  const auto sums = run.output<uint32_t>("sums", stream.blocks());
  const auto& kernel = stream.kernel("read_words");
  run.measure(Work{4 * (stream.count() + sums.size())},
              [&](Queue& q) { q.launch(kernel, stream.grid(), sums, from, stream.count()); });
  run.expect(sums, exact,
             [&](uint32_t* want) { ref_read(want, sums.size(), from.host(), stream.access, stream.block); });
}

void write(Run& run) {
  const Stream stream(run);
  const auto seed = static_cast<uint32_t>(run.randomness("seed").bits(0));
  const auto to = run.output<uint32_t>("to", stream.words);
  const auto& kernel = stream.kernel("write_words");
  run.measure(Work{4 * stream.count()},
              [&](Queue& q) { q.launch(kernel, stream.grid(), to, seed, stream.count()); });
  run.expect(to, exact, [&](uint32_t* want) { ref_write(want, seed, stream.access); });
}

void copy(Run& run) {
  const auto from = run.random<uint32_t>("from", run.axis<size_t>("bytes") / 4);
  const auto to = run.output<uint32_t>("to", from.size());
  RefAccess access{from.size(), 1, 0};
  if (run.variant() == "runtime") {
    run.bounded_by(Peak::memory);
    run.measure(Work{8 * to.size()}, [&](Queue& q) { q.copy(to, from); });
  } else {
    const Stream stream(run);
    access = stream.access;
    const auto& kernel = stream.kernel("copy_words");
    run.measure(Work{8 * stream.count()},
                [&](Queue& q) { q.launch(kernel, stream.grid(), to, from, stream.count()); });
  }
  run.expect(to, exact, [&](uint32_t* want) { ref_copy(want, from.host(), access); });
}

void triad(Run& run) {
  const Stream stream(run);
  const auto b = run.random<float>("b", stream.words);
  const auto c = run.random<float>("c", stream.words);
  const auto a = run.output<float>("a", stream.words);
  const auto& kernel = stream.kernel("triad");
  run.measure(Work{12 * stream.count()},
              [&](Queue& q) { q.launch(kernel, stream.grid(), a, b, c, 3.F, stream.count()); });
  run.expect(a, absolute(4 * epsilon<float>),
             [&](float* want) { ref_triad(want, b.host(), c.host(), 3.F, stream.access); });
}

Benchmark streaming(Benchmark benchmark) {
  benchmark.unit = units::gigabytes;
  benchmark.axes = {Axis::bytes("512MiB", 4), Axis::count("stride", 1, {1, 1 << 20}).quiet(),
                    Axis::count("offset", 0, {0, 1 << 20}).quiet()};
  benchmark.smoke = {"bytes=70004"};
  benchmark.quick = {"bytes=128MiB"};
  benchmark.full = {"bytes=4KiB..1GiB*4", "stride=2..64*2", "offset=1"};
  return benchmark;
}

bool is_dense_if_runtime(const Case& bench_case) {
  return bench_case.variant != "runtime" || (bench_case.has("stride", 1) && bench_case.has("offset", 0));
}

const Registration reads{streaming({.id = "memory.read",
                                    .summary = "Global memory bandwidth: reads an array and sums it",
                                    .standard = {"stride=1,32"},
                                    .body = read})};
const Registration writes{streaming({.id = "memory.write",
                                     .summary = "Global memory bandwidth: fills an array with hashed values",
                                     .body = write})};
const Registration copies{streaming({.id = "memory.copy",
                                     .summary = "Global memory bandwidth: copies an array",
                                     .variants = {{.name = "runtime"}},
                                     .exists = is_dense_if_runtime,
                                     .body = copy})};
const Registration triads{
    streaming({.id = "memory.triad", .summary = "Global memory bandwidth: a = b + s * c", .body = triad})};

}  // namespace
}  // namespace clgauge
