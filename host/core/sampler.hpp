#pragma once

#include <functional>
#include <vector>

#include "core/device.hpp"

namespace clgauge {

struct Samples {
  std::vector<double> seconds;  ///< Of one launch.
  size_t batch = 1;
  bool by_events = false;
  bool events_dropped = false;  ///< The device's timer disagreed with the host's.
};

/// Times one operation on a device.
class Sampler {
 public:
  using Operation = std::function<void()>;

  /// `use_events` is false for an operation that includes work on the host.
  Sampler(Device& device, Operation operation, bool use_events)
      : device_(&device), operation_(std::move(operation)), use_events_(use_events) {}

  /// Runs the operation once, by the host's clock.
  Seconds once() const;

  /// The largest count up to `limit` at which the operation takes about `target` or less.
  /// `set` changes the operation's count.
  size_t calibrate(size_t limit, Seconds target, const std::function<void(size_t)>& set) const;

  /// Warms up, and samples until the median is steady or `budget` is spent. Then it calls `before_last`, and
  /// times one launch alone, whose outputs the caller checks.
  Samples sample(Seconds budget, const std::function<void()>& before_last) const;

  /// Keeps the device busy for this long, and returns the mean time of a launch by the host's clock.
  Seconds hold(Seconds duration) const;

 private:
  struct Reading {
    double host;
    double event;
  };
  Reading read(size_t launches) const;
  static Samples choose_timer(const std::vector<Reading>& readings, size_t batch, bool has_events);

  Device* device_;
  Operation operation_;
  bool use_events_;
};

}  // namespace clgauge
