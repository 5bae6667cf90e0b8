// fft.1d and fft.2d: the arrays, the work and the check, for every variant.

#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <new>

#include "bench/fft/steps.hpp"

namespace clgauge {
namespace {

void transform_on_host(void* to, const void* from, RefFft fft) {
  if (!ref_fft(to, from, fft)) throw std::bad_alloc();
}

/// The C transform. Where it is timed it is planned beforehand, as the libraries are.
std::function<void(void*, const void*)> reference_transform(const Run& run, RefFft fft) {
  if (!run.times_reference() || !run.is_live()) {
    return [fft](void* to, const void* from) { transform_on_host(to, from, fft); };
  }
  const std::shared_ptr<RefFftPlan> plan(ref_fft_plan(fft, run.axis<int>("threads")), ref_fft_free);
  if (!plan) throw std::bad_alloc();
  return [plan](void* to, const void* from) { ref_fft_execute(plan.get(), to, from); };
}

/// The spectrum of random real numbers, scaled to their size. Other numbers would lack its symmetry.
template <class T>
void make_real_spectrum(T* to, FftProblem fft, Random random) {
  std::vector<T> signal(fft.rows * fft.n);
  const double size = 1 / std::sqrt(fft.points());
  fill_random(std::as_writable_bytes(std::span{signal}), scalar_of<T>, {-size, size}, random);
  fft.inverse = false;
  transform_on_host(to, signal.data(), fft);
}

/// In double precision, whatever the table's type.
std::vector<double> chirp_and_filter(const FftChirp& chirp) {
  const size_t n = chirp.n;
  const size_t padded = chirp.padded;
  std::vector<double> table(2 * (n + padded));
  std::vector<double> wrapped(2 * padded);
#pragma omp parallel for schedule(static) if (n > 16384)
  for (size_t k = 0; k < n; ++k) {
    ref_unit_root(&table[2 * k], k * k, 2 * n);
    for (const size_t at : {k, (padded - k) % padded}) {
      wrapped[2 * at] = table[2 * k] / static_cast<double>(padded);
      wrapped[2 * at + 1] = -table[2 * k + 1] / static_cast<double>(padded);
    }
  }
  transform_on_host(&table[2 * n], wrapped.data(), {.n = padded, .rows = 1, .fp64 = true});
  return table;
}

template <class T>
Buffer<T> declare_twiddles(Run& run, const FftPlan& plan) {
  std::string key = fmt::format("roots of unity in {} bytes", sizeof(T));
  for (const FftTwiddles& some : plan.twiddles) key += fmt::format(" {}/{}", some.m, some.n);
  const auto make = [twiddles = plan.twiddles, size = plan.table_size](T* table) {
    std::fill_n(table, 2 * size, T{});
    for (const FftTwiddles& some : twiddles) {
#pragma omp parallel for schedule(static) if (some.count > 16384)
      for (size_t k = 0; k < some.count; ++k) {
        std::array<double, 2> precise{};
        ref_unit_root(precise.data(), some.m * k, some.n);
        std::ranges::copy(precise, table + 2 * (some.first + k));
      }
    }
  };
  return run.input<T>("roots", {plan.table_size, 2}, Place::device, key, make);
}

/// These take an FFT on the host, and are the same for every tiling, so they are an input of their own.
template <class T>
Buffer<T> declare_chirps(Run& run, const FftPlan& plan) {
  std::string key = fmt::format("chirps in {} bytes", sizeof(T));
  for (const FftChirp& chirp : plan.chirps) key += fmt::format(" {}", chirp.n);
  return run.input<T>("chirps", {plan.chirps_size(), 2}, Place::device, key,
                      [chirps = plan.chirps](T* table) {
                        for (const FftChirp& chirp : chirps)
                          std::ranges::copy(chirp_and_filter(chirp), table + 2 * chirp.first);
                      });
}

/// The array that each step writes. The data goes back and forth between the output and a scratch array, or
/// between two of those where the output is too small.
template <class T>
std::vector<Buffer<T>> declare_targets(Run& run, const std::vector<FftStep>& steps, Buffer<T> to) {
  const size_t most_numbers = std::ranges::max(steps, {}, &FftStep::numbers_written).numbers_written;
  std::vector<Buffer<T>> arrays{to};
  std::vector<Buffer<T>> targets{to};
  for (size_t step = steps.size() - 1, at = 0; step > 0; --step) {
    if (!steps[step].in_place) {
      const bool output_will_do = at != 0 && steps[step - 1].numbers_written <= to.size();
      at = output_will_do ? 0 : at == 1 ? 2 : 1;
      if (at == arrays.size()) arrays.push_back(run.scratch<T>(fmt::format("halfway{}", at), most_numbers));
    }
    targets.insert(targets.begin(), arrays[at]);
  }
  return targets;
}

template <class T>
Launch portable_launch(Run& run, const FftProblem& fft, Buffer<T> to, Buffer<T> from) {
  const FftPlan plan = declare_steps(run, fft);
  const auto twiddles = declare_twiddles<T>(run, plan);
  const auto chirps = plan.chirps.empty() ? twiddles : declare_chirps<T>(run, plan);
  return
      [from, twiddles, chirps, steps = plan.steps, targets = declare_targets(run, plan.steps, to)](Queue& q) {
        for (size_t i = 0; i < steps.size(); ++i) {
          q.launch(*steps[i].kernel, steps[i].grid, targets[i], i == 0 ? from : targets[i - 1], twiddles,
                   chirps, steps[i].sub_ffts);
        }
      };
}

template <class T>
void transform(Run& run, const FftProblem& fft) {
  const auto shape = [&](size_t row, bool real) {
    return real ? Shape{fft.rows, row} : Shape{fft.rows, row, 2};
  };
  const Shape from_shape = shape(fft.from_row(), fft.from_real());
  const auto from = fft.to_real() ? run.input<T>("from", from_shape,
                                                 [fft, random = run.randomness("from")](T* to) {
                                                   make_real_spectrum(to, fft, random);
                                                 })
                                  : run.random<T>("from", from_shape);
  const auto to = run.output<T>("to", shape(fft.to_row(), fft.to_real()));

  const auto points = static_cast<double>(fft.points());
  const Work flops{(fft.real ? 2.5 : 5) * points * std::log2(points) * static_cast<double>(fft.transforms())};
  run.vary_placement();
  run.measure(flops, run.uses_kernels() ? portable_launch(run, fft, to, from) : Launch{});
  const auto reference = reference_transform(run, fft);
  // An output is about sqrt(points / 3) in size, and each of log2(points) levels adds its rounding errors.
  run.expect(to, absolute(16 * epsilon<T> * std::sqrt(points / 3 * (std::log2(points) + 1))),
             Reference<T>{.oracle = [&](T* want) { reference(want, from.host()); }, .shared = true});
}

Benchmark fourier(Benchmark benchmark) {
  benchmark.unit = units::gigaflops;
  benchmark.axes.insert(
      benchmark.axes.end(),
      {Axis::choice("kind", {"c2c", "r2c"}), Axis::choice("direction", {"forward", "inverse"}).quiet(),
       Axis::choice("type", {"fp32", "fp64"}).quiet(), Axis::timing().quiet()});
  const Axis plan = Axis::choice("plan", {"estimate", "measure"}).quiet();
  benchmark.variants = {Variant::library("clfft", "opencl"), Variant::library("vkfft", "opencl"),
                        Variant::library("cufft", "cuda"),
                        Variant::library("fftw", "cpu", {plan, threads_axis()})};
  if (benchmark.id == "fft.2d") benchmark.variants.emplace_back(Variant::mpi()).axes.push_back(plan);
  benchmark.body = [](Run& run) {
    const FftProblem fft(run.bench_case());
    fft.fp64 ? transform<double>(run, fft) : transform<float>(run, fft);
  };
  return benchmark;
}

const Registration planes{
    fourier({.id = "fft.2d",
             .summary = "A Fourier transform of n x n points",
             .axes = {Axis::count("n", 1024, {2, 1 << 16})},
             .smoke = {"n=32 kind=r2c timing=total"},
             .quick = {"n=512"},
             .standard = {"n=1024,4096", "n=2048 kind=r2c", "timing=total"},
             .full = {"n=256..8192*2 kind=c2c,r2c", "n=256..4096*2 type=fp64", "n=256..4096*2 timing=total",
                      "n=2048 kind=c2c,r2c direction=inverse", "n=1000,3000 kind=c2c,r2c"}})};
const Registration rows{fourier(
    {.id = "fft.1d",
     .summary = "A batch of Fourier transforms of n points",
     .axes = {Axis::count("n", 4096, {2, 1 << 24}), Axis::count("batch", 4096, {1, 1 << 24})},
     .smoke = {"n=128 batch=7 direction=inverse"},
     .quick = {"n=1024 batch=256"},
     .full = {"n=256..8192*2 kind=c2c,r2c", "n=1000,1001,2205,4099,6000 kind=c2c,r2c", "type=fp64"}})};

}  // namespace
}  // namespace clgauge
