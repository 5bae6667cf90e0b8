#include "bench/string/matcher.hpp"

#include <cstring>

#include "bench/parameters.hpp"
#include "bench/persistent_groups.hpp"

namespace clgauge {
namespace {

#define INLINE inline
#include "cl/string/tables.h"
#undef INLINE
static_assert(KEYWORD_ROOM_BYTES == ref_longest_keyword && ref_most_keywords <= 1 << ENTRY_KEYWORD_BITS);

constexpr size_t default_group_size = 256;
constexpr size_t smoke_group_size = 32;

/// The suites' own sizes must not cost a small device the whole category.
size_t group_size_for(Run& run) {
  const auto wanted = run.axis<size_t>("group_size");
  const size_t limit = run.device().max_group_size;
  if (wanted <= limit) return wanted;
  if (wanted != default_group_size && wanted != smoke_group_size) throw GroupTooLarge(wanted, limit);
  run.note("work-groups of " + std::to_string(std::bit_floor(limit)) +
           " items, as the device takes no more than " + std::to_string(limit));
  return std::bit_floor(limit);
}

/// The length of the first keyword if it is too short for the filter, or 0. The others never are.
size_t short_bytes_of(const RefKeywords& keywords) {
  return keywords.lengths[0] < LONG_KEYWORD_BYTES ? keywords.lengths[0] : 0;
}

size_t bucket_bits_for(const RefKeywords& keywords) { return std::bit_width(PIECE_BYTES * keywords.count); }

size_t declare_filter_bits(Run& run, const RefKeywords& keywords) {
  // Every group loads the filter, so it is no larger than it takes to pass about one piece in 1000 by chance.
  const size_t wanted = std::min(128 * PIECE_BYTES * keywords.count, 4 * run.device().local_memory_bytes);
  const size_t bits = run.parameter("FILTER_BITS", std::clamp<size_t>(std::bit_width(wanted) - 1, 12, 16));
  Run::require(bits >= 5 && bits <= 20, "FILTER_BITS must be 5 to 20");
  return bits;
}

void declare_probe_step(Run& run, size_t short_bytes) {
  const bool covers_a_word = short_bytes == 0 || short_bytes >= 7;
  const size_t step = run.parameter("PROBE_STEP", covers_a_word ? 4 : 1);
  Run::require(step == 1 || (step == 4 && covers_a_word),
               "PROBE_STEP must be 1, or 4 for a pattern of 7 bytes or more");
}

std::vector<uint32_t> tables_for(const RefKeywords& keywords, size_t filter_bits) {
  const size_t bucket_bits = bucket_bits_for(keywords);
  const TableLayout layout = table_layout(filter_bits, keywords.count, bucket_bits);
  std::vector<uint32_t> tables(layout.entries);
  std::copy_n(keywords.lengths, keywords.count, &tables[layout.lengths]);
  for (uint32_t keyword = short_bytes_of(keywords) > 0 ? 1 : 0; keyword < keywords.count; ++keyword) {
    for (uint32_t offset = 0; offset < PIECE_BYTES; ++offset) {
      std::array<uint32_t, 2> piece{};
      std::memcpy(piece.data(), &keywords.bytes[keyword][offset], PIECE_BYTES);
      const uint32_t hash = hash_of_piece(piece[0], piece[1]);
      tables[filter_word(hash, filter_bits)] |=
          1U << first_filter_bit(hash, filter_bits) | 1U << second_filter_bit(hash, filter_bits);
      tables.push_back(entry_of(hash, keyword, offset));
    }
  }
  const auto entries = std::span{tables}.subspan(layout.entries);
  std::ranges::sort(entries);
  for (uint32_t bucket = 0; bucket <= 1U << bucket_bits; ++bucket) {
    tables[layout.buckets + bucket] = std::ranges::count_if(
        entries, [&](uint32_t entry) { return bucket_of(entry, bucket_bits) < bucket; });
  }
  return tables;
}

}  // namespace

std::vector<Axis> Matcher::axes() {
  return {Axis::count("group_size", default_group_size, {1, 1 << 16}).quiet(),
          Axis::count("groups", 128, {1, 1024}).quiet()};
}

Matcher::Matcher(Run& run, const RefKeywords& keywords)
    : device_(&run.device()),
      group_(group_size_for(run)),
      groups_per_unit_(run.axis<size_t>("groups")),
      tables_(run.table("tables", tables_for(keywords, declare_filter_bits(run, keywords)))),
      keywords_(run.table(
          "keywords",
          std::vector(keywords.bytes[0], keywords.bytes[0] + keywords.count * ref_longest_keyword))) {
  const size_t short_bytes = short_bytes_of(keywords);
  unroll_ = run.parameter("UNROLL", device_->is_cpu() && short_bytes == 0 ? 12 : 6);
  // One word has a bit for each piece of a batch, or for each of its words.
  require_at_most("UNROLL", unroll_, short_bytes > 0 ? 8 : 16);
  if (device_->is_cpu()) run.alternatives({"UNROLL"}, {{6}, {8}});
  declare_probe_step(run, short_bytes);
  run.parameter("LANES", device_->is_cpu() ? 1 : std::max<size_t>(device_->simd_width, 32));
  run.require_local(4 * (tables_.size() + keywords.count));
  const Defines defines{{"KEYWORDS", std::to_string(keywords.count)},
                        {"SHORT_BYTES", std::to_string(short_bytes)},
                        {"TABLE_WORDS", std::to_string(tables_.size())},
                        {"BUCKET_BITS", std::to_string(bucket_bits_for(keywords))},
                        {"GROUP", std::to_string(group_)},
                        stretches(*device_)};
  kernel_ = &run.kernel("string/match.cl", "match", defines);
  clear_ = &run.kernel("string/match.cl", "clear_counts", defines);
}

void Matcher::enqueue(const Queue& queue, const Buffer<uint64_t>& counts, const Buffer<uint8_t>& text,
                      uint64_t offset, size_t starts, size_t bytes, bool adds) const {
  if (!adds) queue.launch(*clear_, {group_, group_}, counts);
  queue.launch(*kernel_, persistent_grid(*device_, starts / 16 / unroll_, group_, groups_per_unit_), counts,
               text, offset, static_cast<uint32_t>(starts), static_cast<uint32_t>(bytes), tables_, keywords_);
}

}  // namespace clgauge
