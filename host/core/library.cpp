#include "core/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/errors.hpp"
#include "core/measure/sampler.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

auto& setups() {
  static std::map<std::pair<std::string, std::string>, LibrarySetup> by_name;
  return by_name;
}

}  // namespace

std::optional<size_t> fastest_algorithm(Run& run, size_t algorithms,
                                        const std::function<bool(size_t)>& enqueue) {
  constexpr Seconds budget{3};
  constexpr double batch_seconds = 0.002;
  ClockWatch* clock = run.clock();
  const auto seconds_of = [&](size_t algorithm, size_t launches) {
    const Sample sample = time_commands(run.backend(), launches, [&] {
      for (size_t i = 0; i < launches; ++i) enqueue(algorithm);
    });
    if (clock != nullptr) clock->settle(Seconds{sample.host_seconds}, budget / 10);
    return (sample.event_seconds > 0 ? sample.event_seconds : sample.host_seconds) /
           static_cast<double>(launches);
  };

  const Stopwatch searching;
  std::map<double, size_t> by_seconds;
  for (size_t algorithm = 0; algorithm < algorithms; ++algorithm) {
    if (!by_seconds.empty() && searching.elapsed() > budget) {
      run.note(fmt::format("there was time to try {} of the library's {} algorithms", algorithm, algorithms));
      break;
    }
    // The first launch loads the kernel.
    if (!enqueue(algorithm)) continue;
    run.backend().finish();
    double seconds = seconds_of(algorithm, 1);
    const auto batch = static_cast<size_t>(std::min(batch_seconds / seconds, 64.0));
    if (batch > 1) seconds = std::min(seconds_of(algorithm, batch), seconds_of(algorithm, batch));
    by_seconds.emplace(seconds, algorithm);
  }
  return by_seconds.empty() ? std::nullopt : std::optional{by_seconds.begin()->second};
}

void require_short_product(Run& run, const std::string& library, size_t shortest_side,
                           const std::function<void(size_t divisor)>& multiply) {
  if (!run.device().watchdog) return;
  // panfrost's watchdog acts after half a second, and those of desktops after two.
  const Seconds limit{run.device().unified_memory ? 0.4 : 1.6};
  const auto time_of = [&](size_t divisor) {
    const Stopwatch watch;
    multiply(divisor);
    run.backend().finish();
    return watch.elapsed();
  };
  // A first call may compile. A small product leaves a large GPU idle, so the estimate falls as they grow.
  for (size_t divisor = std::bit_floor(shortest_side / 128); divisor > 1; divisor /= 2) {
    const Seconds time = std::min(time_of(divisor), time_of(divisor));
    const Seconds estimate = time * divisor * divisor * divisor;
    if (estimate <= limit) return;
    Run::require(8 * time <= limit && divisor > 2,
                 fmt::format("{}'s one command would take about {:.1f} s, and a watchdog may reset this GPU "
                             "after {:.1f}",
                             library, estimate.count(), limit.count()));
  }
}

LibraryVariant::LibraryVariant(const std::string& benchmark, const std::string& variant, LibrarySetup setup) {
  setups()[{benchmark, variant}] = std::move(setup);
}

LibrarySetup LibraryVariant::find(const Case& bench_case) {
  const auto found = setups().find({bench_case.benchmark, bench_case.variant});
  if (found == setups().end()) throw Unsupported("clgauge was built without " + bench_case.variant);
  return found->second;
}

}  // namespace clgauge
