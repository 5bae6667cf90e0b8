#pragma once

#include <memory>

#include "bench/fft/problem.hpp"
#include "core/run.hpp"

namespace clgauge {

/// The memory that an FFT library transforms. Libraries overwrite the input of an inverse real transform, so
/// for that each launch begins with a copy, and the result says so.
class FftLibraryInput {
 public:
  explicit FftLibraryInput(Run& run) : run_(&run), from_(&run.array("from")) {
    if (!FftProblem(run.which()).to_real()) return;
    copy_ = run.backend().allocate(from_->spec().bytes(), Place::device);
    run.note("includes a copy of the input, which the library overwrites");
  }

  /// Call it once in each launch.
  const Memory& fresh() const {
    if (!copy_) return from_->memory();
    run_->backend().copy(0, *copy_, from_->memory(), from_->spec().bytes());
    return *copy_;
  }

 private:
  Run* run_;
  const Array* from_;
  std::shared_ptr<Memory> copy_;
};

}  // namespace clgauge
