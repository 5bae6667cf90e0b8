// Walks the registry, so a benchmark is covered from the day it is added.

#include <bit>
#include <cmath>
#include <cstring>
#include <set>

#include "core/benchmark.hpp"
#include "core/run.hpp"
#include "support/devices.hpp"
#include "support/machine.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// A device that betrays the harness in one way, and knows whether it had the chance to.
class Saboteur : public Relay {
 public:
  Saboteur() : Relay(device_under_test()) {}

  Outcome run(const Case& bench_case) {
    Workbench workbench(*this, {});
    return execute(built_in(), {.bench_case = bench_case}, workbench,
                   [this](const std::string& now, const Outcome&) { stage = now; });
  }
  std::optional<Seconds> time(const std::function<void()>& enqueue) override {
    timing = true;
    const auto time = Relay::time(enqueue);
    timing = false;
    return time;
  }

  bool struck = false;

 protected:
  bool strike_if(bool condition) {
    struck |= condition;
    return condition;
  }
  std::string stage;
  bool timing = false;
};

/// Reports success for kernels and copies, and does none. The harness's own reads of poison are small.
class Idler : public Saboteur {
 public:
  void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
              std::span<const Argument> arguments) override {
    if (!strike_if(!is_digest(program))) Relay::launch(queue_index, program, range, arguments);
  }
  void copy(QueueIndex, const Memory&, const Memory&, size_t) override { struck = true; }
  void fill(QueueIndex queue_index, const Memory& to, uint32_t pattern, size_t bytes) override {
    if (!strike_if(timing)) Relay::fill(queue_index, to, pattern, bytes);
  }
  void upload(QueueIndex queue_index, const Memory& to, size_t offset, HostSpan from) override {
    if (!strike_if(timing)) Relay::upload(queue_index, to, offset, from);
  }
  void download(QueueIndex queue_index, HostSpan to, const Memory& from, size_t offset) override {
    if (!strike_if(timing && to.bytes > 256)) Relay::download(queue_index, to, from, offset);
  }
};

/// Changes the last element of an output as it is read back, to a value that is neither poison nor NaN.
class Corrupter : public Saboteur {
 public:
  Corrupter(const ArraySpec& output, double tolerance) : output_(output), step_(tolerance >= 1 ? 2 : 1) {}
  void download(QueueIndex queue_index, HostSpan to, const Memory& from, size_t offset) override {
    Relay::download(queue_index, to, from, offset);
    const bool is_poison_read = to.bytes <= 256 && output_.place == Place::device;
    if (!strike_if(to.bytes == output_.bytes() && (stage == "checking" || (timing && !is_poison_read)))) {
      return;
    }
    finish();
    visit(output_.type, [&]<class T>(T value) {
      std::byte* last = to.data + to.bytes - sizeof value;
      std::memcpy(&value, last, sizeof value);
      if constexpr (std::is_integral_v<T>) {
        value += step_;
      } else {
        const auto number = static_cast<double>(value);
        value = static_cast<T>(number + (std::abs(number) + 1) / std::min(100.0, 0.5 / epsilon<T>));
      }
      std::memcpy(last, &value, sizeof value);
    });
  }

 private:
  ArraySpec output_;
  int step_;
};

/// Keeps ten bits of each fp32 input's fraction, as TF32 does, and as many of an fp64 input's as fp32 has.
class Rounder : public Saboteur {
 public:
  explicit Rounder(Scalar type) : type_(type) {}
  void upload(QueueIndex queue_index, const Memory& to, size_t offset, HostSpan from) override {
    // The word with the harness's planted error is no input.
    if (from.bytes <= sizeof(uint32_t)) return Relay::upload(queue_index, to, offset, from);
    std::vector<std::byte> rounded(from.data, from.data + from.bytes);
    for (size_t at = 0; at + type_.bytes <= from.bytes; at += type_.bytes) {
      if (type_ == scalar_of<float>) round_off<uint32_t>(&rounded[at], 13);
      if (type_ == scalar_of<double>) round_off<uint64_t>(&rounded[at], 29);
    }
    strike_if(std::memcmp(rounded.data(), from.data, from.bytes) != 0);
    Relay::upload(queue_index, to, offset, {rounded.data(), from.bytes, Place::pageable});
    finish();
  }

 private:
  template <class Bits>
  static void round_off(std::byte* at, int dropped) {
    Bits bits = 0;
    std::memcpy(&bits, at, sizeof bits);
    bits = (bits + (Bits{1} << (dropped - 1))) >> dropped << dropped;
    std::memcpy(at, &bits, sizeof bits);
  }
  Scalar type_;
};

/// Runs a peak kernel's loop once less than it is told to.
class Shirker : public Saboteur {
 public:
  void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
              std::span<const Argument> arguments) override {
    std::vector<Argument> changed(arguments.begin(), arguments.end());
    for (Argument& argument : changed) {
      if (strike_if(argument.is_iterations)) --argument.scalar;
    }
    Relay::launch(queue_index, program, range, changed);
  }
};

/// The type of a case's inputs, if they all have one.
Scalar common_input_type(const std::vector<ArraySpec>& arrays) {
  std::optional<Scalar> common;
  for (const ArraySpec& array : arrays) {
    if (!array.is_constant()) continue;
    common = !common || common == array.type ? array.type : scalar_of<uint8_t>;
  }
  return common.value_or(scalar_of<uint8_t>);
}

void require_caught(Saboteur&& saboteur, const Case& bench_case, const std::string& how,
                    std::set<std::string>& tried) {
  const Outcome outcome = saboteur.run(bench_case);
  if (!saboteur.struck) return;
  tried.insert(bench_case.benchmark + " " + how);
  CHECK_MESSAGE(outcome.status == Status::wrong, label(bench_case)
                                                     << " with " << how << ": " << outcome.message);
  CHECK_MESSAGE(outcome.message.find("on purpose") == std::string::npos, label(bench_case));
  CHECK(outcome.rounds.empty());
}

}  // namespace

TEST_CASE(
    "every benchmark's check catches idleness and a wrong element and lost precision and a short loop") {
  std::set<std::string> tried;
  std::set<std::string> unsupported;
  for (const Case& bench_case : own_cases("smoke")) {
    const Outcome honest = Saboteur{}.run(bench_case);
    if (honest.status == Status::unsupported) {
      unsupported.insert(bench_case.benchmark);
      continue;
    }
    REQUIRE_MESSAGE(honest.status == Status::ok, label(bench_case) << ": " << honest.message << honest.log);
    const auto arrays = describe(built_in(), {.bench_case = bench_case}, device_under_test().info()).arrays;

    require_caught(Idler{}, bench_case, "idleness", tried);
    for (const ArraySpec& array : arrays) {
      if (array.role == ArraySpec::Role::output) {
        require_caught(Corrupter{array, honest.check.value_or(Check{}).tolerance}, bench_case,
                       "a wrong element", tried);
      }
    }
    // A native_ function is allowed more error than the rounding makes.
    if (common_input_type(arrays).kind == 'f' && honest.check.value_or(Check{}).tolerance < 4096) {
      require_caught(Rounder{common_input_type(arrays)}, bench_case, "rounding", tried);
    }
    if (honest.rounds.at(0).iterations > 0) {
      require_caught(Shirker{}, bench_case, "a short loop", tried);
      CHECK(tried.contains(bench_case.benchmark + " a short loop"));
    }
  }

  for (const Benchmark* listed : built_in().listed()) {
    const Benchmark& benchmark = *listed;
    CAPTURE(benchmark.id);
    // PoCL has all but half precision and matrix units.
    if (!benchmark.has_portable) continue;
    if (benchmark.id.starts_with("fp16.") && unsupported.contains(benchmark.id)) continue;
    CHECK(tried.contains(benchmark.id + " idleness"));
    CHECK(tried.contains(benchmark.id + " a wrong element"));
  }
  for (const char* id :
       {"math.gemm", "math.reduce", "math.dct8x8", "fft.1d", "fft.2d", "physics.lbm", "physics.nbody"}) {
    CHECK_MESSAGE(tried.contains(id + std::string(" rounding")), std::string(id));
  }
  CHECK(tried.contains("crypto.sha1 a short loop"));
  CHECK(tried.contains("fp32.fma a short loop"));
}

TEST_CASE("GEMM inputs rounded to TF32 are wrong at a large size too") {
  const Case bench_case{"math.gemm", "portable", {{"type", "fp32"}, {"n", 1024}}};
  CHECK(Saboteur{}.run(bench_case).status == Status::ok);
  CHECK(Rounder{scalar_of<float>}.run(bench_case).status == Status::wrong);
}

}  // namespace clgauge::test
