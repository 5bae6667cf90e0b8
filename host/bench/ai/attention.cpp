// Attention with grouped queries (GQA): FlashAttention for prefill, and Flash-Decoding for decode.

#include "base/errors.hpp"
#include "bench/ai/halves.hpp"
#include "bench/ai/split_kv.hpp"
#include "bench/matrix/attention_tiling.hpp"
#include "bench/parameters.hpp"
#include "cpu_ref/ai/ai.h"

namespace clgauge {
namespace {

struct Attention {
  Attention(Run& run, bool is_prefill)
      : tokens(run.axis<uint32_t>("tokens")),
        heads(run.axis<uint32_t>("batch") * run.axis<uint32_t>("heads")),
        queries(is_prefill ? tokens : 1),
        // The scores have a standard deviation of 2.7, so that a few tokens get most of the weight.
        q(run.random<Fp16>("q", {heads, queries, ref_head_size}, {-8, 8})),
        k(run.random<Fp16>("k", {heads / ref_gqa_group_size, tokens, ref_head_size})),
        v(run.random<Fp16>("v", {heads / ref_gqa_group_size, tokens, ref_head_size})),
        out(run.output<Fp16>("out", {heads, queries, ref_head_size})) {}

  void expect(Run& run, Tolerance tolerance) const {
    const auto oracle = [&](Fp16* want) {
      ref_attention(bits_of(want), bits_of(q), bits_of(k), bits_of(v), heads, queries, tokens);
    };
    run.expect(out, tolerance, Reference<Fp16>{.oracle = oracle, .shared = true});
  }

  uint32_t tokens;
  uint32_t heads;  ///< Of all sequences.
  size_t queries;
  Buffer<Fp16> q, k, v, out;
};

void measure_prefill(Run& run, const Attention& its) {
  // Each pair of a query and a key that it sees has two dot products.
  const Work work{size_t{4} * ref_head_size * its.heads * its.tokens * (its.tokens + 1) / 2};
  Instruction instruction = choose_instruction(run, operand_type("fp16"));
  const MatrixTiling tiling = declare_attention_tiling(run, instruction, ref_head_size);
  const size_t group = tiling.group(instruction) + (instruction.by_warpgroup() ? warpgroup_items : 0);
  const size_t tiles = divide_up(its.tokens, tiling.tile_m);
  require_at_most("the keys' vectors of 16 bytes", its.k.size() / 8, INT32_MAX);
  require_at_most("tokens / TILE_M", tiles, TooManyGroups::limit);
  if (run.variant() != "portable") run.bounded_by(Peak::matrix_fp16, 2);

  if (instruction.by_warpgroup()) {
    const size_t groups = std::min(tiles * its.heads, run.device().compute_units);
    const auto maps = run.scratch<uint32_t>("maps", {groups, 3, tensor_map_words});
    const auto& kernel = run.kernel("ai/prefill_wgmma.cl", "prefill", instruction.defines);
    return run.measure(work, [&](Queue& q) {
      q.launch(kernel, {groups * group, group}, its.out, its.q, its.k, its.v, maps, its.tokens, its.heads);
    });
  }
  const auto& kernel = run.kernel("ai/prefill_" + run.variant() + ".cl", "prefill", instruction.defines);
  run.measure(work, its.heads, [&](Queue& q, Slice heads) {
    q.launch(kernel, {{heads.count * group, tiles}, {group, 1}}, its.out, its.q, its.k, its.v, its.tokens,
             heads.first);
  });
}

void measure_decode(Run& run, const Attention& its) {
  const KvCache cache{.heads = its.heads / ref_gqa_group_size, .tokens = its.tokens};
  const size_t launches = declare_launches(run, cache);
  const size_t group = run.group_size(split_kv_group(run.device(), launches));
  if (launches == 2) {
    run.alternatives({"GROUP", "UNROLL", "GROUPS"},
                     run.device().is_cpu() ? Run::Rows{{16, 8, 8}, {32, 4, 8}}
                                           : Run::Rows{{128, 4, 8}, {256, 4, 2}, {64, 8, 8}, {64, 1, 16}});
  }
  const SplitKv split_kv = SplitKv::declare(run, cache, launches, group, "ai/decode.cl");
  run.defeat_caches();
  run.bounded_by(Peak::memory);
  run.measure(Work{2 * (its.q.size() + its.k.size() + its.v.size() + its.out.size())},
              [&](Queue& q) { split_kv.launch(q, its.out, its.q, its.k, its.v, its.tokens); });
}

void attention(Run& run) {
  const bool is_prefill = run.bench_case().has("phase", "prefill");
  const Attention its(run, is_prefill);
  (is_prefill ? measure_prefill : measure_decode)(run, its);
  // Prefill rounds its probabilities to halves, which may cost as much as rounding a result that is below 1.
  its.expect(run, is_prefill ? absolute(0x1p-10) : ulps(1, 0x1p-7));
}

const Registration registration{
    {.id = "ai.attention",
     .summary = "Attention in fp16, for a whole prompt or one new token, with four heads of 128 to each head "
                "of keys",
     .unit = units::gigaflops,
     .unit_by_case =
         [](const Case& bench_case) {
           return bench_case.has("phase", "decode") ? units::gigabytes : units::gigaflops;
         },
     .axes = {Axis::choice("phase", {"prefill", "decode"}), Axis::count("tokens", 4096, {1, 1 << 18}),
              Axis::count("batch", 1, {1, 64}), Axis::count("heads", 32, {4, 128, ref_gqa_group_size})},
     .variants = {intrinsic_variant()},
     .has_reference = false,
     .usual_share = 0.3,
     .exists =
         [](const Case& bench_case) {
           return bench_case.variant != "intrinsic" || bench_case.has("phase", "prefill");
         },
     .smoke = {"tokens=37 heads=4", "phase=decode tokens=67 batch=2 heads=4"},
     .quick = {"tokens=256 heads=4", "phase=decode tokens=4096 heads=8"},
     .standard = {"", "phase=decode tokens=32768 batch=4"},
     .full = {"tokens=512..2048*2", "phase=decode tokens=2048..8192*2 batch=4"},
     .body = attention}};

}  // namespace
}  // namespace clgauge
