#pragma once

#include <functional>

#include "core/library.hpp"
#include "core/run.hpp"
#include "core/sampler.hpp"

namespace clgauge {

/// The timed part of a run: it builds the kernels, places the arrays, samples, and adds a round to the
/// outcome.
class Run::Measurement {
 public:
  explicit Measurement(Run& run);

  /// Sets a library up. That counts as its compilation.
  Launch prepare(LibrarySetup setup);
  void time(size_t pieces, const std::function<void(Queue&, Slice)>& launch);

 private:
  size_t copies_to_place();
  void launch_with_transfers(const std::function<void()>& launch);
  void poison_outputs();
  void note_limit(size_t bytes_in_use);
  void record(const os::SensorReading& reading);
  void sustain(const Sampler& sampler);

  Run* run_;
  Round round_;
  bool with_transfers_;
  bool is_last_launch_ = false;
};

}  // namespace clgauge
