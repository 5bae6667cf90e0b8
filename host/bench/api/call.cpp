// api.call: one call of the driver, with the wait for its effect. Each moves 512 bytes, which are checked.

#include <atomic>
#include <thread>

#include "base/containers.hpp"
#include "base/text.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

constexpr size_t words = 128;
constexpr size_t bytes = 4 * words;
/// With one pointer they fit the 256 bytes that any device takes. cl/api/call.cl has as many.
constexpr size_t scalar_arguments = 60;

uint32_t token_of(Run& run) { return static_cast<uint32_t>(run.randomness("token").bits(0)); }

void expect_copy(Run& run, const Buffer<uint32_t>& to, const Buffer<uint32_t>& from) {
  run.expect(to, exact, [&](uint32_t* want) { std::memcpy(want, from.array().contents().data(), bytes); });
}

void expect_token(Run& run, const Buffer<uint32_t>& to) {
  run.expect(to, exact, [&](uint32_t* want) { std::fill_n(want, words, token_of(run)); });
}

/// An argument shows its effect only in a launch, so each call bears a share of one.
void set_argument(Run& run) {
  const auto to = run.output<uint32_t>("to", scalar_arguments);
  const auto& kernel = run.kernel("api/call.cl", "store_arguments");
  const auto& launch = run.launch_number();
  const auto value = [&, token = token_of(run)](size_t i) {
    return static_cast<uint32_t>(token + launch * scalar_arguments + i);
  };
  run.measure(Work{scalar_arguments}, [&](Queue& q) {
    std::array<Argument, 1 + scalar_arguments> arguments{{{.memory = &to.array().memory()}}};
    for (size_t i = 0; i < scalar_arguments; ++i) arguments.at(1 + i) = Argument::word(value(i));
    q.launch_range(kernel, NdRange::of_groups({1, 1}, {1, 1}), arguments);
  });
  run.expect(to, exact, [&](uint32_t* want) {
    for (size_t i = 0; i < scalar_arguments; ++i) want[i] = value(i);
  });
}

/// Most drivers allocate a buffer only when it is first used.
void buffer(Run& run) {
  const auto to = run.output<uint32_t>("to", words);
  run.measure(Work{1}, [&, token = token_of(run)](Queue& q) {
    const auto fresh = run.backend().allocate(bytes, Place::device);
    run.backend().fill(0, *fresh, token, bytes);
    run.backend().copy(0, to.array().memory(), *fresh, bytes);
    q.finish();
  });
  expect_token(run, to);
}

template <Place source, Place target>
void transfer(Run& run) {
  const auto from = run.random<uint32_t>("from", words, {}, source);
  const auto to = run.output<uint32_t>("to", words, target);
  run.measure(Work{1}, [&](Queue& q) {
    q.copy(to, from);
    q.finish();
  });
  expect_copy(run, to, from);
}

void fill(Run& run) {
  const auto to = run.output<uint32_t>("to", words);
  run.measure(Work{1}, [&, token = token_of(run)](Queue& q) {
    run.backend().fill(0, to.array().memory(), token, bytes);
    q.finish();
  });
  expect_token(run, to);
}

/// The data passes through `between`, which holds poison if the second step does not wait for the first.
struct TwoSteps {
  TwoSteps(Run& run, Place place)
      : from(run.random<uint32_t>("from", words)),
        between(run.scratch<uint32_t>("between", words, place)),
        to(run.output<uint32_t>("to", words, place)) {}

  void copy_on_host() const { std::copy_n(between.writable(), words, to.writable()); }

  Buffer<uint32_t> from, between, to;
};

void event(Run& run) {
  const TwoSteps steps(run, Place::pinned);
  run.measure(Work{1}, [&](Queue& q) {
    q.copy(steps.between, steps.from);
    run.backend().wait_by_event(0);
    steps.copy_on_host();
  });
  expect_copy(run, steps.to, steps.from);
}

void callback(Run& run) {
  const TwoSteps steps(run, Place::pinned);
  std::atomic<bool> is_done;
  std::function<void()> on_completion = [&] {
    steps.copy_on_host();
    is_done = true;
  };
  run.measure(Work{1}, [&](Queue& q) {
    is_done = false;
    q.copy(steps.between, steps.from);
    run.backend().call_back(0, on_completion);
    while (!is_done) std::this_thread::yield();
  });
  expect_copy(run, steps.to, steps.from);
}

/// Within one queue, that is out of order.
template <QueueIndex first, QueueIndex second>
void dependency(Run& run) {
  const TwoSteps steps(run, Place::device);
  run.measure(Work{1}, [&](Queue& q) {
    if (first == second) run.backend().open_out_of_order(first);
    q.beside(first).copy(steps.between, steps.from);
    run.backend().depend(second, first);
    q.beside(second).copy(steps.to, steps.between);
    q.finish();
  });
  expect_copy(run, steps.to, steps.from);
}

struct Call {
  const char* name;
  void (*measure)(Run&);
  bool is_only_opencls = false;
};
const std::vector<Call> calls{{"set_argument", set_argument, true},
                              {"buffer", buffer},
                              {"map", transfer<Place::mapped, Place::device>, true},
                              {"write", transfer<Place::pageable, Place::device>},
                              {"read", transfer<Place::device, Place::pageable>},
                              {"fill", fill},
                              {"event", event},
                              {"callback", callback},
                              {"dependency", dependency<0, 1>},
                              {"out_of_order", dependency<1, 1>, true}};

void call(Run& run) {
  const Call& chosen = *std::ranges::find(calls, run.axis<std::string>("call"), &Call::name);
  Run::require(!chosen.is_only_opencls || run.device().backend == "opencl", "only OpenCL has this call");
  run.time_on_host();
  chosen.measure(run);
}

const Preset each_call{"call=" +
                       join(mapped(calls, [](const Call& one) { return std::string(one.name); }), ",")};

const Registration registration{{
    .id = "api.call",
    .summary = "Time of one call of the driver, with the wait for its effect",
    .unit = units::microseconds,
    .bound_by = BoundBy::host,
    .axes = {Axis::choice("call", mapped(calls, [](const Call& one) { return Value{one.name}; }))},
    .has_reference = false,
    .smoke = each_call,
    .quick = {"call=buffer,write"},
    .standard = each_call,
    .body = call,
}};

}  // namespace
}  // namespace clgauge
