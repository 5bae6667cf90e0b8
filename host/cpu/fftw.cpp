// fft.1d and fft.2d through FFTW, on `threads` threads.

#include "cpu/fftw.hpp"

#include <omp.h>

#include "bench/fft/library_input.hpp"
#include "core/library.hpp"

namespace clgauge {
namespace {

fftw_plan make_plan(const Fftw& fftw, const FftProblem& fft, void* to, void* from, unsigned flags) {
  const int rank = fft.two_dimensions ? 2 : 1;
  const std::array sides{static_cast<int>(fft.n), static_cast<int>(fft.n)};
  const auto batch = static_cast<int>(fft.transforms());
  const auto from_row = static_cast<int>(fft.from_row());
  const auto to_row = static_cast<int>(fft.to_row());
  const auto pairs = [](void* data) { return static_cast<fftw_complex*>(data); };
  if (fft.from_real()) {
    return FFTW(fftw, plan_many_dft_r2c)(rank, sides.data(), batch, static_cast<double*>(from), nullptr, 1,
                                         from_row, pairs(to), nullptr, 1, to_row, flags);
  }
  if (fft.to_real()) {
    return FFTW(fftw, plan_many_dft_c2r)(rank, sides.data(), batch, pairs(from), nullptr, 1, from_row,
                                         static_cast<double*>(to), nullptr, 1, to_row, flags);
  }
  return FFTW(fftw, plan_many_dft)(rank, sides.data(), batch, pairs(from), nullptr, 1, from_row, pairs(to),
                                   nullptr, 1, to_row, fft.inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
}

Launch transform(Run& run) {
  const FftProblem fft(run.which());
  const Fftw fftw(fft, "omp");
  FFTW(fftw, init_threads)();
  FFTW(fftw, plan_with_nthreads)(run.axis<int>("threads"));
  const FftLibraryInput input(run);
  const auto plan = fftw.own(
      make_plan(fftw, fft, run.array("to").host(), input.fresh().host(), fftw.begin_planning(run.which())));
  // A planner that measures writes over both arrays.
  Array& from = run.array("from");
  std::ranges::copy(from.contents(), from.host());

  return [=, execute = FFTW(fftw, execute), threads = run.axis<int>("threads")](Queue&) {
    const int all_threads = omp_get_max_threads();
    omp_set_num_threads(threads);
    input.fresh();
    execute(plan.get());
    omp_set_num_threads(all_threads);
  };
}

const LibraryVariant rows{"fft.1d", "fftw", transform};
const LibraryVariant planes{"fft.2d", "fftw", transform};

}  // namespace
}  // namespace clgauge
