#include "cpu_ref/crypto/sha1.h"

#include "core/run.hpp"

namespace clgauge {
namespace {

constexpr size_t seeds = 3072;

void sha1(Run& run) {
  const DeviceInfo& device = run.device();
  const size_t group = run.group_size(device.is_cpu() ? 16 : 256);
  const size_t items =
      device.compute_units * (run.times_reference() ? 1024 : group * (device.is_cpu() ? 64 : 16));
  const auto starts = run.random<uint32_t>("starts", {seeds, 5});
  const auto digests = run.output<uint32_t>("digests", {items, 5});
  const auto& kernel = run.kernel("crypto/sha1.cl", "sha1_loop", {{"SEEDS", std::to_string(seeds)}});
  const auto& iterations = run.iterations(8192);
  run.measure(Work{items}, [&](Queue& q) { q.launch(kernel, {items, group}, digests, starts, iterations); });
  const auto hash = [&](size_t count) {
    return [&, count](uint32_t* to) { ref_sha1_loop(to, count, starts.host(), seeds, iterations.count); };
  };
  // cpu:0 times the oracle's own code, on all the items.
  run.expect(digests, exact,
             Reference<uint32_t>{.oracle = hash(run.times_reference() ? items : seeds),
                                 .period = run.times_reference() ? 0 : 5 * seeds});
}

const Registration registration{{.id = "crypto.sha1",
                                 .summary = "A SHA-1 loop, in which each digest is the next message",
                                 .unit = units::gigahashes,
                                 .body = sha1}};

}  // namespace
}  // namespace clgauge
