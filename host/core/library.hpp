#pragma once

#include <optional>
#include <string>

#include "core/queue.hpp"

namespace clgauge {

class Run;

/// An output that a launch leaves where the harness cannot see it, such as on other ranks.
struct RemoteOutput {
  std::function<void()> poison;   ///< Called before each launch.
  std::function<void()> collect;  ///< Called after it, to bring the output into its array.
};

struct LibraryLaunch {
  // NOLINTNEXTLINE(google-explicit-constructor): most libraries have only a launch.
  LibraryLaunch(Launch launch, std::optional<RemoteOutput> remote = {})
      : launch(std::move(launch)), remote(std::move(remote)) {}

  Launch launch;
  std::optional<RemoteOutput> remote;
};

/// Prepares a library or native variant, whose arrays are already on the device, and returns its launch. An
/// array's memory changes from launch to launch, so the launch asks for it each time. A workspace is declared
/// with `Run::scratch`, and has memory once this has returned.
using LibrarySetup = std::function<LibraryLaunch(Run&)>;

/// The fastest of a library's algorithms, each timed from a settled clock. The search ends early on a slow
/// device. `enqueue` returns false for an algorithm that cannot do the case.
std::optional<size_t> fastest_algorithm(Run& run, size_t algorithms,
                                        const std::function<bool(size_t)>& enqueue);

/// A library's matrix product is one command, and a watchdog resets the GPU if that runs too long. Throws
/// Unsupported if smaller products show that it would. `multiply` divides each side by its argument.
void require_short_product(Run& run, const std::string& library, size_t shortest_side,
                           const std::function<void(size_t divisor)>& multiply);

/// A constant of this type, in a backend, supplies a variant that a host file declares with
/// `Variant::library`.
struct LibraryVariant {
  LibraryVariant(const std::string& benchmark, const std::string& variant, LibrarySetup setup);

  /// Throws Unsupported if this worker was built without it.
  static LibrarySetup find(const Case& bench_case);
};

}  // namespace clgauge
