#include "bench/fft/step_shape.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/queue.hpp"

namespace clgauge {
namespace {

using Radices = std::vector<size_t>;

/// Adds each way to finish `begun` with descending radices whose product is `rest`. Primes may exceed
/// `largest`.
void add_factorings(std::vector<Radices>& all, const Radices& begun, size_t rest, size_t largest) {
  if (rest == 1) all.push_back(begun.empty() ? Radices{1} : begun);
  if (begun.size() == FftStepShape::most_stages) return;
  for (const size_t radix : {31, 29, 23, 19, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2}) {
    const bool is_prime = radix < 8 ? radix != 4 && radix != 6 : std::gcd<size_t>(radix, 6) == 1;
    if (rest % radix != 0 || (radix > largest && !is_prime) || (!begun.empty() && radix > begun.back())) {
      continue;
    }
    Radices longer = begun;
    longer.push_back(radix);
    add_factorings(all, longer, rest / radix, largest);
  }
}

/// Radices, and the points for which a work-item has registers.
struct Choice {
  Radices radices;
  size_t room;

  /// What an item can hold in every stage, since it holds whole butterflies.
  size_t points_per_item() const {
    size_t points = room;
    for (const size_t radix : radices) points = std::min(points, room / radix * radix);
    return points;
  }
  /// Few stages come first. Then few registers for each point, so that a compute unit holds many points.
  std::pair<size_t, double> cost() const {
    constexpr size_t overhead = 10;  // Addresses and twiddle factors take about the room of this many points.
    return {radices.size(), static_cast<double>(room + overhead) / static_cast<double>(points_per_item())};
  }
};

/// The word of local memory that a butterfly of the next stage reads first: `local_index_of_point` of
/// cl/fft/indices.h, on which only the choice of a pitch depends.
size_t first_index_read(const FftStepShape& shape, size_t stage, size_t pitch, size_t id) {
  const size_t readers = shape.length / shape.radices[stage + 1];
  const bool is_interleaved = stage + 1 < shape.interleaved_stages;
  const size_t sub_fft = is_interleaved ? id % shape.sub_ffts : id / readers;
  const size_t point = is_interleaved ? id / shape.sub_ffts : id % readers;

  const size_t radix = shape.radices[stage];
  const size_t stride =
      std::reduce(shape.radices.data(), &shape.radices[stage], size_t{1}, std::multiplies{});
  const size_t butterfly = point / (stride * radix) * stride + point % stride;
  const size_t writer = stage < shape.interleaved_stages ? butterfly * shape.sub_ffts + sub_fft
                                                         : sub_fft * (shape.length / radix) + butterfly;
  return point / stride % radix * pitch + writer;
}

/// The cycles that a group's first reads after a stage take, if as many items read at once as there are
/// banks.
size_t cycles_of_reads(const FftStepShape& shape, size_t stage, size_t pitch, size_t banks) {
  const size_t butterflies = std::min(shape.butterflies(stage + 1), 8 * banks);
  size_t cycles = 0;
  for (size_t first = 0; first < butterflies; first += banks) {
    std::vector<size_t> readers(banks);
    for (size_t id = first; id < std::min(first + banks, butterflies); ++id) {
      ++readers[first_index_read(shape, stage, pitch, id) % banks];
    }
    cycles += std::ranges::max(readers);
  }
  return cycles;
}

/// Writes are contiguous at any pitch, so this is the smallest one with the fewest conflicts among the reads.
size_t best_pitch(const FftStepShape& shape, size_t stage, const FftTuning& tuning) {
  const size_t dense = shape.butterflies(stage);
  std::pair best{cycles_of_reads(shape, stage, dense, tuning.banks), dense};
  for (size_t pitch = dense + 1; pitch < dense + tuning.banks; ++pitch) {
    if (pitch * shape.radices[stage] > tuning.local_words) break;
    best = std::min(best, {cycles_of_reads(shape, stage, pitch, tuning.banks), pitch});
  }
  return best.second;
}

/// The local memory that a group needs if its rows have no padding.
size_t dense_words(const FftStepJob& job, const Radices& radices, size_t sub_ffts) {
  const size_t points = sub_ffts * job.length;
  // To unpack, both parts of each butterfly's upper outputs are handed over at once, with the middle one.
  if (job.unpacks) return points + radices.back() % 2 * points / radices.back();
  return radices.size() > 1 ? points : 1;
}

FftStepShape shape_with(const FftStepJob& job, const Choice& choice, const FftTuning& tuning) {
  const Radices& radices = choice.radices;
  const size_t points = choice.points_per_item();
  const size_t multiple = std::max(tuning.group * points / (job.fewest_sub_ffts * job.length), size_t{1});
  const size_t sub_ffts =
      job.fewest_sub_ffts * (job.layout == FftLayout::whole_rows ? multiple : std::bit_floor(multiple));
  const size_t items = divide_up(sub_ffts * job.length, points);
  FftStepShape shape{.length = job.length,
                     .radices = radices,
                     .sub_ffts = sub_ffts,
                     .group = std::min(divide_up(items, tuning.simd_width) * tuning.simd_width,
                                       items <= tuning.group ? tuning.group : tuning.largest_group),
                     .interleaved_stages = radices.size(),
                     .local_words = dense_words(job, radices, sub_ffts)};
  if (sub_ffts > 1 && job.layout == FftLayout::whole_rows) shape.interleaved_stages = 0;
  if (sub_ffts > 1 && job.layout == FftLayout::transposed) shape.interleaved_stages = 1;
  for (size_t stage = 0; stage + 1 < radices.size(); ++stage) {
    shape.pitches.push_back(best_pitch(shape, stage, tuning));
    shape.local_words = std::max(shape.local_words, shape.pitches.back() * radices[stage]);
  }
  return shape;
}

}  // namespace

size_t FftStepShape::item_butterflies() const { return divide_up(butterflies(radices.size() - 1), group); }

std::optional<FftStepShape> shape_step(const FftStepJob& job, const FftTuning& tuning) {
  // Along a short row, small radices leave enough butterflies for neighbouring items to share.
  const size_t largest_radix =
      job.layout == FftLayout::whole_rows
          ? std::min(tuning.points, std::max(job.length / tuning.neighbours, size_t{4}))
          : tuning.points;
  std::vector<Radices> factorings;
  add_factorings(factorings, {}, job.length, largest_radix);
  // Of equals the first is kept. It has the largest first radix, whose stage may need no twiddle factors.
  std::optional<Choice> best;
  for (const Radices& radices : factorings) {
    if (dense_words(job, radices, job.fewest_sub_ffts) > tuning.local_words) continue;
    for (Choice choice{radices, radices[0]}; choice.room <= std::max(tuning.most_points, radices[0]);
         ++choice.room) {
      // The items of a large prime radix need more registers, so a group has fewer of them.
      const size_t items = choice.room > 16 && choice.room > tuning.most_points
                               ? std::max(tuning.group, tuning.largest_group / 2)
                               : tuning.largest_group;
      const bool fits = job.fewest_sub_ffts * job.length <= items * choice.points_per_item();
      if (fits && (!best || choice.cost() < best->cost())) best = choice;
    }
  }
  if (!best) return std::nullopt;
  return shape_with(job, *best, tuning);
}

}  // namespace clgauge
