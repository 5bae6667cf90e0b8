// Plans the Stockham FFT of cl/fft/step.cl: splits a transform into the fewest steps, or launches, that fit
// in the device's work-groups.

#include "bench/fft/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "bench/fft/step_shape.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

FftTuning declare_tuning(Run& run, const FftProblem& fft) {
  const size_t number_bytes = fft.number_bytes();
  const DeviceInfo& device = run.device();
  const bool many_registers = has_large_register_file(device);
  FftTuning tuning{};
  tuning.simd_width = std::max<size_t>(device.simd_width, 1);
  tuning.local_words = device.local_memory_bytes / number_bytes;

  tuning.points = run.parameter("POINTS", many_registers ? 16 : 8);
  run.alternatives({"POINTS", "GROUP", "LARGEST_GROUP"},
                   run.device().is_cpu()
                       ? Run::Rows{{8, 64, 64}, {16, 128, 128}}
                       : Run::Rows{{16, 128, 768}, {8, 256, 1024}, {16, 64, 256}, {8, 64, 256}});
  // The points of a long row's sub-FFTs lie far apart, so longer runs of neighbours may pay.
  if (!device.is_cpu() && fft.n >= 1 << 16) run.alternatives({"GROUP", "NEIGHBOURS"}, {{256, 16}});
  Run::require(tuning.points >= 2 && tuning.points <= 16, "POINTS must be from 2 to 16");
  tuning.largest_prime = fft.fp64 ? 13 : std::max<size_t>(2 * tuning.points - 1, 13);
  // Beside one butterfly of 16, that leaves room for two of 10 or three of 7.
  tuning.most_points = run.parameter("MOST_POINTS", tuning.points * 4 / 3);
  require_at_most("MOST_POINTS", tuning.most_points, FftTuning::points_limit);

  // A group's points pass through local memory, which the shortest real rows need twice over.
  const size_t item_points = std::max(tuning.points, tuning.most_points);
  const size_t fitting_items = std::bit_floor(tuning.local_words / (2 * item_points));
  tuning.group = run.group_size(std::clamp<size_t>(fitting_items, 1, device.is_cpu() ? 64 : 128));
  // Larger groups would leave an item too few registers.
  const size_t largest = run.parameter("LARGEST_GROUP", many_registers && number_bytes == 4 ? 768 : 512);
  tuning.largest_group = std::max(tuning.group, std::min(largest, device.max_group_size));
  require_private_memory("MOST_POINTS and LARGEST_GROUP",
                         tuning.largest_group * item_points * 2 * number_bytes);

  // Runs of two memory sectors, or of one where a plane's columns would otherwise leave compute units idle.
  const size_t sector = 32 / (2 * number_bytes);
  const bool is_narrow = fft.two_dimensions && fft.bins() <= sector * device.compute_units;
  tuning.neighbours = run.parameter("NEIGHBOURS", std::min(tuning.group, is_narrow ? sector : 2 * sector));
  tuning.fewest_neighbours = run.parameter("FEWEST_NEIGHBOURS", sector);
  tuning.column_radix = fft.two_dimensions ? run.parameter("COLUMN_RADIX", 2) : 1;
  require_at_most("COLUMN_RADIX", tuning.column_radix, 2);
  tuning.banks = run.parameter("BANKS", device.is_cpu() ? 1 : 128 / number_bytes);
  require_at_most("BANKS", tuning.banks, 64);
  return tuning;
}

/// Complex transforms along one dimension: either `rows` rows, or the `point_stride` columns of a plane.
struct Transforms {
  size_t n;
  size_t rows = 1;
  size_t point_stride = 1;
  size_t reals = 0;    ///< The length of the real rows that they stand for, if any.
  size_t chirp_n = 0;  ///< The true length, if `n` is padded for Bluestein's algorithm.
  /// The radix of the columns' first stage, if the rows' first step does it. Both have it.
  size_t column_radix = 1;

  size_t first_stride() const { return point_stride > 1 ? column_radix : 1; }
  size_t true_n() const { return chirp_n > 0 ? chirp_n : n; }
  bool is_packed() const { return reals == 2 * true_n(); }
};

/// Transforms of `n` points. Bluestein's are padded to a power of two, or to a small odd multiple of one.
Transforms transforms_of(size_t n, const FftTuning& tuning) {
  size_t rest = n;
  for (size_t factor = 2; factor <= tuning.largest_prime; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  if (rest == 1) return {.n = n};
  const size_t padded = std::ranges::min(mapped(std::array<size_t, 4>{1, 3, 5, 7}, [&](size_t odd) {
    return odd * std::bit_ceil(divide_up(2 * n - 1, odd));
  }));
  return {.n = padded, .chirp_n = n};
}

void require_countable(size_t items) {
  Run::require(items < size_t{1} << 32, "the portable kernels count their work-items in 32 bits");
}

using Shapes = std::vector<FftStepShape>;

/// How a step goes through its stages. Bluestein's second FFT goes backwards, and begins where the first
/// ends.
enum class Decimation { in_time, both, in_frequency };

/// `stride` is always the Stockham stride: the product of the radices of the stages that are planned so far.
class Planner {
 public:
  Planner(Run& run, const FftProblem& fft, const FftTuning& tuning)
      : run_(&run), fft_(&fft), tuning_(tuning) {}

  /// That of a plane's `columns` which saves a step.
  size_t best_column_radix(Transforms columns) const {
    if (tuning_.column_radix == 1 || columns.n % 2 != 0 || columns.n == 2 || columns.chirp_n > 0) return 1;
    const size_t steps = fewest_steps(columns).size();
    columns.column_radix = 2;
    return fewest_steps(columns).size() < steps ? 2 : 1;
  }

  void add(const Transforms& transforms) {
    const Shapes shapes = fewest_steps(transforms);
    add_steps(transforms, shapes, transforms.first_stride());
    for (size_t stride = transforms.first_stride(); const FftStepShape& shape : shapes) {
      for (const size_t radix : shape.radices) {
        // The stage loads the twiddle factors of those points of a butterfly whose number is a power of two.
        for (size_t m = 1; m < radix; m *= 2) {
          plan.twiddles.push_back(
              {.first = plan.table_size + m * stride, .count = stride, .m = m, .n = stride * radix});
        }
        stride *= radix;
      }
    }
    plan.table_size += transforms.n;
    if (transforms.chirp_n > 0) plan.chirps.push_back({plan.chirps_size(), transforms.chirp_n, transforms.n});
    if (!transforms.is_packed()) return;
    if (unpacks_apart(transforms)) add_unpacking(transforms);
    plan.twiddles.push_back(
        {.first = plan.table_size, .count = transforms.true_n(), .m = 1, .n = transforms.reals});
    plan.table_size += transforms.true_n();
  }

  FftPlan plan;

 private:
  bool unpacks(const Transforms& transforms, size_t stride, size_t length) const {
    return transforms.is_packed() && !fft_->inverse && transforms.chirp_n == 0 &&
           stride * length == transforms.n;
  }
  bool unpacks_apart(const Transforms& transforms) const {
    return transforms.is_packed() && !fft_->inverse && transforms.chirp_n > 0;
  }

  FftStepJob job_of(const Transforms& transforms, size_t stride, size_t length, size_t neighbours) const {
    const bool unpacking = unpacks(transforms, stride, length);
    if (transforms.point_stride == 1 && length == transforms.n) {
      return {.length = length, .layout = FftLayout::whole_rows, .fewest_sub_ffts = 1, .unpacks = unpacking};
    }
    if (transforms.point_stride == 1 && stride == 1) {
      return {
          .length = length, .layout = FftLayout::transposed, .fewest_sub_ffts = neighbours, .unpacks = false};
    }
    // To unpack, a group holds the mirror images of its sub-FFTs too.
    return {.length = length,
            .layout = FftLayout::side_by_side,
            .fewest_sub_ffts = unpacking ? 2 * neighbours : neighbours,
            .unpacks = unpacking};
  }

  /// Finishes the transforms in exactly `steps` steps of lengths as even as may be, or returns none.
  Shapes split(const Transforms& transforms, size_t stride, size_t steps, size_t neighbours) const {
    const size_t rest = transforms.n / stride;
    const auto even_length =
        static_cast<size_t>(std::ceil(std::pow(rest, 1.0 / static_cast<double>(steps)) - 1e-6));
    const size_t longest = std::min(rest, tuning_.largest_group * FftTuning::points_limit);
    for (size_t length = even_length; length <= longest; ++length) {
      if (rest % length != 0 || (length == rest) != (steps == 1)) continue;
      const auto shape = shape_step(job_of(transforms, stride, length, neighbours), tuning_);
      if (!shape) continue;
      if (steps == 1) return {*shape};
      Shapes shapes = split(transforms, stride * length, steps - 1, neighbours);
      if (shapes.empty()) continue;
      shapes.insert(shapes.begin(), *shape);
      return shapes;
    }
    return {};
  }

  Shapes fewest_steps(const Transforms& transforms) const {
    const size_t fewest_neighbours = std::min(tuning_.neighbours, tuning_.fewest_neighbours);
    for (size_t steps = 1; steps <= std::bit_width(transforms.n); ++steps) {
      for (size_t neighbours = tuning_.neighbours; neighbours >= fewest_neighbours; neighbours /= 2) {
        if (Shapes shapes = split(transforms, transforms.first_stride(), steps, neighbours); !shapes.empty())
          return shapes;
      }
    }
    throw Unsupported("a work-group cannot hold FEWEST_NEIGHBOURS lines; lower that, or raise LARGEST_GROUP");
  }

  Defines defines_of(const std::map<std::string, size_t>& numbers) const {
    Defines defines{{"REAL", fft_->fp64 ? "double" : "float"}};
    for (const auto& [macro, number] : numbers) defines[macro] = std::to_string(number);
    return defines;
  }

  void add_unpacking(const Transforms& rows) {
    const size_t items = rows.rows * (rows.chirp_n / 2 + 1);
    require_countable(items + tuning_.group);
    const Defines defines = defines_of({{"N", rows.chirp_n}, {"FIRST_TWIDDLE", plan.table_size}});
    plan.steps.push_back({.kernel = &run_->kernel("fft/unpack.cl", "unpack", defines),
                          .grid = {items, tuning_.group},
                          .sub_ffts = static_cast<uint32_t>(items),
                          .numbers_written = 2 * rows.rows * fft_->bins(),
                          .in_place = false});
  }

  void add_steps(const Transforms& transforms, std::span<const FftStepShape> shapes, size_t stride) {
    const bool convolves = transforms.chirp_n > 0;
    const FftStepShape& shape = shapes.front();
    if (shapes.size() == 1)
      return add_step(transforms, convolves ? Decimation::both : Decimation::in_time, stride, shape);
    add_step(transforms, Decimation::in_time, stride, shape);
    add_steps(transforms, shapes.subspan(1), stride * shape.length);
    if (convolves) add_step(transforms, Decimation::in_frequency, stride, shape);
  }

  void add_step(const Transforms& transforms, Decimation way, size_t stride, const FftStepShape& shape) {
    run_->require_local(shape.local_words * fft_->number_bytes());
    const bool is_last = stride * shape.length == transforms.n;
    const bool paired = stride > 1 && unpacks(transforms, stride, shape.length);
    const size_t decimation = transforms.n / shape.length;  // See POSITIONS in cl/fft/indices.h.
    const size_t sub_ffts =
        transforms.rows * transforms.point_stride * (decimation + (paired ? decimation % 2 : 0));
    const Grid grid{divide_up(sub_ffts, shape.sub_ffts) * shape.group, shape.group};
    require_countable(std::max(grid.items[0], sub_ffts + shape.sub_ffts));

    std::map<std::string, size_t> numbers{
        {"INVERSE", fft_->inverse},
        {"N", transforms.n},
        {"POINT_STRIDE", transforms.point_stride},
        {"REALS", transforms.reals},
        {"CHIRP_N", transforms.chirp_n},
        {"DIT", way != Decimation::in_frequency},
        {"DIF", way != Decimation::in_time},
        {"HALF_PLANE", transforms.column_radix == 2 && stride == 1 ? transforms.rows / 2 : 0},
        {"STOCKHAM_STRIDE", stride},
        {"SUB_N", shape.length},
        {"SUB_FFTS", shape.sub_ffts},
        {"GROUP", shape.group},
        {"STAGES", shape.radices.size()},
        {"ITEM_BUTTERFLIES", shape.item_butterflies()},
        {"INTERLEAVED_STAGES", shape.interleaved_stages},
        {"PAIRED", paired},
        {"LOCAL_WORDS", shape.local_words},
        {"FIRST_TWIDDLE", plan.table_size},
        {"FIRST_CHIRP", plan.chirps_size()},
        {"VOLATILE_LOCAL", run_->device().is_cpu()}};
    for (size_t stage = 0; stage < FftStepShape::most_stages; ++stage) {
      numbers[fmt::format("RADIX_{}", stage)] = stage < shape.radices.size() ? shape.radices[stage] : 1;
    }
    for (size_t stage = 0; stage + 1 < FftStepShape::most_stages; ++stage) {
      numbers[fmt::format("PITCH_{}", stage)] = stage < shape.pitches.size() ? shape.pitches[stage] : 0;
    }

    // Only the first and the last step of a real or a padded transform can change the length of a row.
    const size_t lines = transforms.rows * transforms.point_stride;
    const size_t complex_numbers = 2 * lines * transforms.n;
    const size_t real_row = fft_->inverse || unpacks_apart(transforms) ? transforms.reals : 2 * fft_->bins();
    const size_t last_line = transforms.reals > 0 ? real_row : 2 * fft_->n;
    const bool ends = transforms.chirp_n > 0 ? way != Decimation::in_time && stride == 1 : is_last;
    const size_t numbers_written = ends ? lines * last_line : complex_numbers;
    const bool keeps_layout = transforms.reals == 0 || (stride > 1 && numbers_written == complex_numbers);
    plan.steps.push_back(
        {.kernel = &run_->kernel("fft/step.cl", "fft_step",
                                 with_narrow_sub_groups(defines_of(numbers), run_->device())),
         .grid = grid,
         .sub_ffts = static_cast<uint32_t>(sub_ffts),
         .numbers_written = numbers_written,
         .in_place = is_last && keeps_layout && !plan.steps.empty()});
  }

  Run* run_;
  const FftProblem* fft_;
  FftTuning tuning_;
};

}  // namespace

FftPlan declare_steps(Run& run, const FftProblem& fft) {
  const FftTuning tuning = declare_tuning(run, fft);
  Transforms rows = transforms_of(fft.real && fft.n % 2 == 0 ? fft.n / 2 : fft.n, tuning);
  rows.rows = fft.rows;
  rows.reals = fft.real ? fft.n : 0;
  Transforms columns = transforms_of(fft.n, tuning);
  columns.point_stride = fft.bins();
  Planner planner(run, fft, tuning);
  if (fft.two_dimensions && fft.to_real()) planner.add(columns);
  const bool ends_with_columns = fft.two_dimensions && !fft.to_real();
  if (ends_with_columns) rows.column_radix = columns.column_radix = planner.best_column_radix(columns);
  planner.add(rows);
  if (ends_with_columns) planner.add(columns);
  return planner.plan;
}

}  // namespace clgauge
