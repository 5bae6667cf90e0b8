#include "bench/montecarlo/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace clgauge {
namespace {

constexpr double false_alarms = 1e-9;

/// Bernstein's inequality. Unlike a normal approximation it holds for few samples and for skewed ones.
void require_within_bound(const std::function<std::string()>& what, double sum, double samples,
                          const Distribution& distribution, double chance) {
  const double surprise = std::log(2 / chance);
  const double bound = std::sqrt(2 * samples * distribution.variance * surprise) +
                       2 * distribution.reach * surprise / 3 + samples * distribution.rounding;
  if (std::abs(sum - samples * distribution.mean) <= bound) return;
  throw WrongResult(
      fmt::format("the mean of {} is {:.9g}, and by chance it could be no further than {:.3g} from {:.9g}",
                  what(), sum / samples, bound / samples, distribution.mean));
}

}  // namespace

RefSampling sampling_of(const Run& run) {
  const auto samples = run.axis<uint64_t>("samples");
  // Enough slices to fill a device, and none so long that a sum in fp32 drifts.
  const auto slice = std::clamp<uint64_t>(std::bit_floor(samples / 8192), 1 << 10, 1 << 18);
  return {run.randomness("philox").seed, samples, static_cast<uint32_t>(slice)};
}

size_t slice_count(RefSampling sampling) { return divide_up(sampling.samples, sampling.slice_samples); }

void require_plausible(std::span<const double> sums, RefSampling sampling, const Distribution& distribution) {
  double total = 0;
  for (size_t slice = 0; slice < sums.size(); ++slice) {
    const auto samples =
        std::min<uint64_t>(sampling.slice_samples, sampling.samples - slice * sampling.slice_samples);
    require_within_bound([slice] { return fmt::format("slice {}", slice); }, sums[slice],
                         static_cast<double>(samples), distribution,
                         false_alarms / 2 / static_cast<double>(sums.size()));
    total += sums[slice];
  }
  require_within_bound([] { return "all the samples"; }, total, static_cast<double>(sampling.samples),
                       distribution, false_alarms / 2);
}

}  // namespace clgauge
