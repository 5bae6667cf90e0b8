#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

namespace clgauge {

/// Bad arguments or an unreadable input: the command ends with exit code 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct InputChanged : std::runtime_error {
  explicit InputChanged(const std::string& path)
      : std::runtime_error(path + " has changed since the run began") {}
};

/// The device cannot run the case. The message names the missing feature or the limit.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// clgauge cannot tell whether the case is right, and no limit of the device is the cause. The case gets no
/// number, and the run is incomplete.
struct Unchecked : Unsupported {
  using Unsupported::Unsupported;
};

/// A kernel's own work-group limit, which is known only once it is built, is below what was asked.
struct GroupTooLarge : Unsupported {
  GroupTooLarge(size_t asked, size_t limit)
      : Unsupported("needs work-groups of " + std::to_string(asked) + " items; the limit is " +
                    std::to_string(limit)),
        limit(limit) {}
  size_t limit;
};

/// The driver refused a launch for its number of work-groups.
struct TooManyGroups : Unsupported {
  static constexpr size_t limit = 65535;
  explicit TooManyGroups(size_t asked)
      : Unsupported("the driver refuses a launch of " + std::to_string(asked) +
                    " work-groups in one dimension") {}
};

/// The driver did not take a kernel for an architecture-specific target, or one with more local memory than
/// it reports, though it may take a portable one.
struct TargetRefused : Unsupported {
  explicit TargetRefused(const std::string& message, std::string log = "")
      : Unsupported(message), log(std::move(log)) {}
  std::string log;
};

struct LocalMemoryRefused : TargetRefused {
  explicit LocalMemoryRefused(size_t bytes, std::string log = "")
      : TargetRefused("the driver refuses a kernel with " + std::to_string(bytes) +
                          " bytes of local memory, so smaller tiles are used",
                      std::move(log)) {}
};

/// One launch of the case would take too long.
struct TooSlow : Unsupported {
  using Unsupported::Unsupported;
};

/// The case's arrays do not fit in the device's memory or the host's.
struct TooLarge : Unsupported {
  using Unsupported::Unsupported;
};

struct LocalMemoryTooLarge : Unsupported {
  LocalMemoryTooLarge(size_t asked, size_t limit)
      : Unsupported("needs " + std::to_string(asked) + " bytes of local memory; the limit is " +
                    std::to_string(limit)) {}
};

/// The driver's compiler rejected a kernel.
struct BuildFailure : std::runtime_error {
  BuildFailure(const std::string& message, std::string log)
      : std::runtime_error(message), log(std::move(log)) {}
  std::string log;
};

/// The device reported success, and did not do what it was asked.
struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A driver or library call failed.
struct DriverError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Does `work`, and turns an `Error` that it throws into an InputError whose message begins with `prefix`.
template <class Error, class Work>
auto as_input_error(const std::string& prefix, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw InputError(prefix + error.what());
  }
}

}  // namespace clgauge
