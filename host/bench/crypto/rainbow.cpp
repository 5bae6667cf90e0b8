#include <algorithm>

#include "core/run.hpp"
#include "cpu_ref/crypto/sha1.h"

namespace clgauge {
namespace {

constexpr uint32_t most_targets = 64;

/// The chains' starts, and the keys that are planted in them.
struct Plot {
  Random random;
  uint32_t chains;
  uint32_t length;

  uint32_t start(uint64_t chain) const { return random.bits(2 * chain) >> (64 - ref_rainbow_key_bits); }
  /// The first two lie in the first and the last column.
  uint32_t planted(uint32_t* digest, uint32_t target) const {
    const uint64_t bits = random.bits(2 * target + 1);
    const uint32_t column = target < 2 ? target * (length - 1) : (bits >> 32) % length;
    return ref_rainbow_key(digest, start(static_cast<uint32_t>(bits) % chains), column);
  }
};

void rainbow(Run& run) {
  const Plot plot{run.randomness("plot"), run.axis<uint32_t>("chains"), run.axis<uint32_t>("length")};
  const uint32_t chains = plot.chains;
  const uint32_t length = plot.length;
  const uint32_t planted = std::min(most_targets, chains / 32 + 2);
  const auto starts = run.input<uint32_t>("starts", chains, [plot](uint32_t* to) {
    for (uint32_t chain = 0; chain < plot.chains; ++chain) to[chain] = plot.start(chain);
  });
  const auto targets = run.input<uint32_t>("targets", {planted, 5}, [=](uint32_t* to) {
    for (uint32_t target = 0; target < planted; ++target) plot.planted(to + 5 * target, target);
  });
  const auto heads = run.scratch<uint32_t>("heads", chains);
  const auto next = run.scratch<uint32_t>("next", chains);
  const auto table = run.output<uint32_t>("table", chains + planted);

  const size_t group = run.group_size(run.device().is_cpu() ? 16 : 256);
  const auto& build = run.kernel("crypto/rainbow.cl", "build_chains");
  const auto& find = run.kernel("crypto/rainbow.cl", "find_keys");
  // The search walks from each column to the end. Walking the chains that it then suspects is not counted.
  const Work hashes{1.0 * chains * length + 0.5 * planted * length * (length - 1)};
  run.measure(hashes, divide_up(chains, group), [&](Queue& q, Slice groups) {
    if (groups.first == 0) q.clear(heads);
    const auto first = static_cast<uint32_t>(groups.first * group);
    q.launch(build, {groups.count * group, group}, table, heads, next, starts, chains, length, first);
    if (first + groups.count * group < chains) return;
    q.launch(find, {planted * length, group}, table, heads, next, starts, chains, length, targets, planted);
  });

  std::vector<uint32_t> links(run.times_reference() ? 2 * chains : 0);
  run.expect(table, exact,
             Reference<uint32_t>{.oracle =
                                     [&](uint32_t* want) {
                                       ref_rainbow_build(want, {starts.host(), chains, length});
                                       std::array<uint32_t, 5> digest{};
                                       for (uint32_t i = 0; i < planted; ++i) {
                                         want[chains + i] = plot.planted(digest.data(), i);
                                       }
                                     },
                                 .tuned =
                                     [&](uint32_t* out) {
                                       const RefRainbow problem{starts.host(), chains, length};
                                       ref_rainbow_build(out, problem);
                                       ref_rainbow_search(out + chains, targets.host(), planted, problem, out,
                                                          links.data());
                                     },
                                 .shared = true});
  run.answer(planted);  // The check has shown that each was found.
}

const Registration registration{
    {.id = "crypto.rainbow",
     .summary = "Builds SHA-1 hash-and-reduce chains over made-up keys, and finds keys that it planted",
     .unit = units::gigahashes,
     .axes = {Axis::count("chains", 1 << 20, {1, 1 << 24}), Axis::count("length", 256, {1, 1024})},
     .smoke = {"chains=67 length=7"},
     .quick = {"chains=16384 length=64"},
     .body = rainbow}};

}  // namespace
}  // namespace clgauge
