// Generates one token with a whole model like Llama. cl/ai/model.h says how the steps are fused.

#include "cpu_ref/ai/model.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "bench/ai/halves.hpp"
#include "bench/ai/split_kv.hpp"
#include "bench/ai/weights.hpp"

namespace clgauge {
namespace {

struct ModelShape {
  uint32_t layers;
  uint32_t hidden;
  uint32_t heads;
  uint32_t kv_heads;
  uint32_t feed_forward;
  uint32_t vocabulary;

  uint32_t query_rows() const { return heads * ref_head_size; }
  uint32_t key_rows() const { return kv_heads * ref_head_size; }
};

ModelShape model_shape(const std::string& name) {
  if (name == "8b")
    return {.layers = 32,
            .hidden = 4096,
            .heads = 32,
            .kv_heads = 8,
            .feed_forward = 14336,
            .vocabulary = 128256};
  if (name == "3b")
    return {
        .layers = 28, .hidden = 3072, .heads = 24, .kv_heads = 8, .feed_forward = 8192, .vocabulary = 128256};
  return {.layers = 3, .hidden = 96, .heads = 6, .kv_heads = 2, .feed_forward = 160, .vocabulary = 250};
}

constexpr float norm_epsilon = 1e-5F;
constexpr double rope_base = 500000;
/// The layers take their values from this many sets, by turns.
constexpr size_t value_sets = 2;

/// A matrix that multiplies the RMS of a vector by about `gain`. Its scales have either sign: the levels'
/// mean is not the zero point, so positive ones would give all its rows a common part that grows with each
/// layer.
Weights model_weights(Run& run, const std::string& prefix, uint32_t rows, uint32_t columns, double gain = 1) {
  const unsigned bits = weight_bits(run);
  const double level_rms = bits == 16 ? 1 : (1 << bits) / std::sqrt(12.0);
  const double largest = gain * std::sqrt(3.0 / columns) / level_rms;
  return Weights::random(run, prefix, rows, columns, {-largest, largest});
}

struct Layer {
  static Layer random(Run& run, const std::string& prefix, const ModelShape& shape, uint32_t tokens) {
    // Attention averages the values of many tokens. This gain makes up for that, so that a fault in it shows.
    const double output_gain = std::sqrt(tokens + 1) / 2;
    const Shape cache{shape.kv_heads, tokens, ref_head_size};
    const Uniform unit_rms{-std::numbers::sqrt3, std::numbers::sqrt3};
    return {model_weights(run, prefix + "qkv_", shape.query_rows() + 2 * shape.key_rows(), shape.hidden),
            model_weights(run, prefix + "output_", shape.hidden, shape.query_rows(), output_gain),
            model_weights(run, prefix + "gate_up_", 2 * shape.feed_forward, shape.hidden),
            model_weights(run, prefix + "down_", shape.hidden, shape.feed_forward),
            run.random<Fp16>(prefix + "keys", cache, unit_rms),
            run.random<Fp16>(prefix + "values", cache, unit_rms)};
  }
  Layer repeated(Run& run, const std::string& prefix) const {
    return {qkv.repeated(run, prefix + "qkv_"),         output.repeated(run, prefix + "output_"),
            gate_up.repeated(run, prefix + "gate_up_"), down.repeated(run, prefix + "down_"),
            run.repeat(prefix + "keys", keys),          run.repeat(prefix + "values", values)};
  }
  RefLayer for_reference() const {
    return {qkv.for_reference(),  output.for_reference(), gate_up.for_reference(),
            down.for_reference(), bits_of(keys),          bits_of(values)};
  }
  size_t bytes() const {
    return qkv.bytes() + output.bytes() + gate_up.bytes() + down.bytes() + 2 * (keys.size() + values.size());
  }

  Weights qkv, output, gate_up, down;
  Buffer<Fp16> keys, values;
};

/// The inputs.
struct Model {
  explicit Model(Run& run)
      : shape(model_shape(run.axis<std::string>("model"))),
        tokens(run.axis<uint32_t>("tokens")),
        token(static_cast<uint32_t>(run.randomness("token").bits(0) % shape.vocabulary)),
        embedding(model_weights(run, "embedding_", shape.vocabulary, shape.hidden)),
        gains(run.random<float>("gains", {2 * shape.layers + 1, shape.hidden}, {0.5, 1.5})),
        rotations(
            run.input<float>("rotations", {tokens + 1, ref_head_size / 2, 2}, [last = tokens](float* to) {
              for (size_t i = 0; i < (last + size_t{1}) * ref_head_size; i += 2) {
                const double angle = ref_rope_angle(i / ref_head_size, i % ref_head_size / 2, rope_base);
                to[i] = static_cast<float>(std::cos(angle));
                to[i + 1] = static_cast<float>(std::sin(angle));
              }
            })) {
    for (size_t i = 0; i < shape.layers; ++i) {
      const std::string prefix = fmt::format("layer{}_", i);
      layers.push_back(i < value_sets ? Layer::random(run, prefix, shape, tokens)
                                      : layers[i % value_sets].repeated(run, prefix));
    }
  }

  /// What a token must read: the weights and the cache.
  size_t bytes() const { return embedding.bytes() + layers.size() * layers.front().bytes(); }

  void decode_on_host(float* to) const {
    std::vector<RefLayer> ref_layers;
    ref_layers.reserve(layers.size());
    for (size_t i = 0; i < layers.size(); ++i) ref_layers.push_back(layers[i % value_sets].for_reference());
    const RefModel model{.layers = ref_layers.data(),
                         .layer_count = layers.size(),
                         .kv_heads = shape.kv_heads,
                         .embedding = embedding.for_reference(),
                         .gains = gains.host(),
                         .epsilon = norm_epsilon,
                         .rope_base = rope_base,
                         .tokens = tokens};
    std::vector<double> logits(shape.vocabulary);
    std::vector<uint16_t> appended(layers.size() * 2 * shape.key_rows());
    ref_decode_token(logits.data(), appended.data(), &model, token);
    std::ranges::copy(logits, to);
  }

  ModelShape shape;
  uint32_t tokens;
  uint32_t token;
  Weights embedding;  ///< It makes the logits too.
  Buffer<float> gains;
  Buffer<float> rotations;
  std::vector<Layer> layers;
};

/// The logits have an RMS of about 1. Besides the error of fp32, a new key or value that lies near a tie may
/// be rounded to the other half, which counts for more in a short context.
Tolerance logit_tolerance(uint32_t tokens) { return absolute(0x1p-14 + 0x1p-8 / std::sqrt(tokens + 1)); }

void generate_token(Run& run) {
  const Model model(run);
  const ModelShape& shape = model.shape;
  const uint32_t hidden = shape.hidden;
  const auto residual = run.scratch<float>("residual", hidden);
  const auto gained = run.scratch<float>("gained", hidden);
  const auto queries = run.scratch<float>("queries", shape.query_rows());
  const auto appended = run.scratch<Fp16>("appended", {shape.layers, 2, shape.key_rows()});
  const auto attended = run.scratch<float>("attended", shape.query_rows());
  const auto activated = run.scratch<float>("activated", shape.feed_forward);
  const auto logits = run.output<float>("logits", shape.vocabulary);

  const DeviceInfo& device = run.device();
  // An item takes whole vectors of a row, so a narrow model would leave most of a large group idle.
  const size_t group = run.group_size(
      std::clamp<size_t>(std::bit_ceil(model.embedding.vectors()), 16, split_kv_group(device, 2)));
  const GemvPlan gemv(run, group, std::max<size_t>(usual_gemv_rows(run), 2));
  Run::require(gemv.rows % 2 == 0 && gemv.rows <= group, "ROWS must be even, and at most GROUP");
  if (!device.is_cpu()) {
    run.alternatives({"GROUP", "ROWS"}, {{128, 4}});
    run.alternatives({"DEQUANT"}, {{1}});
  }

  const KvCache cache{.heads = shape.kv_heads, .tokens = model.tokens, .further_splits = 1};
  const size_t launches = declare_launches(run, cache);
  const size_t attention_group =
      std::min(split_kv_group(device, launches), std::bit_floor(device.max_group_size));
  const SplitKv attention = SplitKv::declare(run, cache, launches, attention_group, "ai/model_attention.cl",
                                             {{"BITS", std::to_string(weight_bits(run))},
                                              {"QUERY_HEADS", std::to_string(shape.heads / shape.kv_heads)}});

  const auto squares = run.scratch<float>("squares", divide_up(hidden, gemv.rows));
  const auto kernel_for = [&](const std::string& file, const char* name, const Weights& w) -> const Kernel& {
    return run.kernel("ai/model_" + file + ".cl", name, gemv.defines_for(w));
  };
  const Layer& any = model.layers.front();
  const auto& embed = kernel_for("residual", "embed", model.embedding);
  const auto& project_qkv = kernel_for("normalised", "project_qkv", any.qkv);
  const auto& project_output = kernel_for("residual", "project_to_residual", any.output);
  const auto& project_swiglu = kernel_for("normalised", "project_swiglu", any.gate_up);
  const auto& project_down = kernel_for("residual", "project_to_residual", any.down);
  const auto& project_logits = kernel_for("normalised", "project_logits", model.embedding);

  const auto add_to_residual = [&](Queue& q, const Kernel& kernel, const Weights& w, const Buffer<float>& x,
                                   uint32_t next_norm) {
    q.launch(kernel, gemv.grid(w), residual, gained, squares, w.levels, w.scales, x, model.gains, next_norm,
             hidden);
  };
  const auto project = [&](Queue& q, const Kernel& kernel, const Buffer<float>& to, const Weights& w) {
    q.launch(kernel, gemv.grid(w), to, w.levels, w.scales, gained, squares, w.rows, norm_epsilon);
  };
  const auto run_layer = [&](Queue& q, uint32_t number) {
    const Layer& layer = model.layers[number];
    q.launch(project_qkv, gemv.grid(layer.qkv), queries, appended, layer.qkv.levels, layer.qkv.scales, gained,
             squares, model.rotations, model.tokens, number, shape.query_rows(), shape.key_rows(),
             norm_epsilon);
    attention.launch(q, attended, queries, layer.keys, layer.values, appended, number, model.tokens);
    add_to_residual(q, project_output, layer.output, attended, 2 * number + 1);
    project(q, project_swiglu, activated, layer.gate_up);
    add_to_residual(q, project_down, layer.down, activated, 2 * number + 2);
  };

  run.bounded_by(Peak::memory, 1 / static_cast<double>(model.bytes()));
  run.measure(Work{1}, shape.layers, [&](Queue& q, Slice layers) {
    if (layers.first == 0) {
      q.launch(embed, {squares.size() * group, group}, residual, gained, squares, model.embedding.levels,
               model.embedding.scales, model.gains, model.token);
    }
    for (uint32_t i = 0; i < layers.count; ++i) run_layer(q, layers.first + i);
    if (layers.first + layers.count == shape.layers) project(q, project_logits, logits, model.embedding);
  });
  run.expect(logits, logit_tolerance(model.tokens),
             Reference<float>{.oracle = [&](float* want) { model.decode_on_host(want); }, .shared = true});
}

const Registration model_registration{
    {.id = "ai.model",
     .summary = "One new token from a whole language model like Llama, with `tokens` in its cache",
     .unit = units::tokens,
     .axes = {Axis::choice("model", {"8b", "3b", "tiny"}), Axis::choice("weights", {"q4", "q8", "fp16"}),
              Axis::count("tokens", 1024, {1, 1 << 17})},
     .has_reference = false,
     .usual_share = 0.6,
     .shrinks_by = "model",
     .smoke = {"model=tiny tokens=37"},
     .quick = {"model=tiny"},
     .standard = {"model=8b,3b"},
     .full = {"tokens=8192", "model=3b weights=q8,fp16"},
     .body = generate_token}};

}  // namespace
}  // namespace clgauge
