#include <fmt/format.h>

#include "base/text.hpp"
#include "cpu_ref/ai/model.h"
#include "families/support.hpp"
#include "runner/plan/fit.hpp"
#include "support/devices.hpp"
#include "support/drivers.hpp"

namespace clgauge::test {
namespace {

Case model_case(const std::string& model, const std::string& weights, int64_t tokens) {
  return {"ai.model", "portable", {{"model", model}, {"weights", weights}, {"tokens", tokens}}};
}

/// The benchmark's own inputs for `tiny`, which it also saves by their names.
struct TinyModel {
  static constexpr size_t kv_heads = 2;
  static constexpr size_t vocabulary = 250;

  TinyModel(const Sandbox& sandbox, const std::string& weights, int64_t tokens)
      : bits(weights == "fp16" ? 16 : std::stoi(weights.substr(1))) {
    for (const ArraySpec& array :
         describe(built_in(), {.bench_case = model_case("tiny", weights, tokens)}, pocl().info()).arrays) {
      if (!array.make) continue;
      auto& bytes = arrays[array.name] = std::vector<std::byte>(array.bytes());
      array.make(bytes);
      save(sandbox, array.name, bytes);
    }
    for (const std::string layer : {"layer0_", "layer1_", "layer2_"}) {
      layers.push_back({matrix(layer + "qkv_", 96), matrix(layer + "output_", 768),
                        matrix(layer + "gate_up_", 96), matrix(layer + "down_", 160), halves(layer + "keys"),
                        halves(layer + "values")});
    }
  }

  const uint16_t* halves(const std::string& name) const {
    return reinterpret_cast<const uint16_t*>(arrays.at(name).data());
  }
  RefWeights matrix(const std::string& prefix, size_t columns) const {
    const auto& weights = arrays.at(prefix + "weights");
    return {weights.data(), halves(prefix + "scales"), weights.size() * 8 / bits / columns, columns, bits};
  }
  std::vector<double> decode(size_t token, size_t position) {
    const RefModel model{.layers = layers.data(),
                         .layer_count = layers.size(),
                         .kv_heads = kv_heads,
                         .embedding = matrix("embedding_", 96),
                         .gains = reinterpret_cast<const float*>(arrays.at("gains").data()),
                         .epsilon = 1e-5,
                         .rope_base = 500000,
                         .tokens = position};
    std::vector<double> logits(vocabulary);
    appended.resize(layers.size() * 2 * kv_heads * ref_head_size);
    ref_decode_token(logits.data(), appended.data(), &model, token);
    return logits;
  }

  unsigned bits;
  std::map<std::string, std::vector<std::byte>> arrays;
  std::vector<RefLayer> layers;
  std::vector<uint16_t> appended;
};

/// The logits after each token of a prompt, from an empty cache.
std::vector<double> logits_of_prompt(TinyModel& model, const std::vector<uint32_t>& prompt) {
  std::vector<std::vector<uint16_t>> caches(2 * model.layers.size());
  std::vector<double> logits;
  for (size_t position = 0; position < prompt.size(); ++position) {
    for (size_t i = 0; i < model.layers.size(); ++i) {
      model.layers[i].keys = caches[2 * i].data();
      model.layers[i].values = caches[2 * i + 1].data();
    }
    std::ranges::copy(model.decode(prompt[position], position), std::back_inserter(logits));
    const uint16_t* entry = model.appended.data();
    for (auto& cache : caches) {
      for (size_t head = 0; head < TinyModel::kv_heads; ++head, entry += ref_head_size) {
        const auto end_of_head = static_cast<ptrdiff_t>((head * (position + 1) + position) * ref_head_size);
        cache.insert(cache.begin() + end_of_head, entry, entry + ref_head_size);
      }
    }
  }
  return logits;
}

}  // namespace

TEST_CASE("the reference of the language model agrees with NumPy in double precision") {
  for (const std::string weights : {"q4", "q8", "fp16"}) {
    const Sandbox sandbox;
    save(sandbox, "logits", TinyModel(sandbox, weights, 37).decode(201, 37));
    sandbox.python("families/language_model.py", "check_step", {weights, "201"});
  }
}

TEST_CASE("the tiny model gives the same logits in llama.cpp" * doctest::test_suite("slow")) {
  const std::vector<uint32_t> prompt{17, 249, 0, 88, 88, 140, 3, 201, 64, 121, 9, 230};
  for (const std::string weights : {"q4", "q8", "fp16"}) {
    const Sandbox sandbox;
    TinyModel model(sandbox, weights, 3);
    save(sandbox, "prompt", prompt);
    save(sandbox, "logits", logits_of_prompt(model, prompt));
    sandbox.expect(0, fmt::format("{} -B {} families/language_model.py check_llama_cpp {}",
                                  shell_word((tools("llama.cpp") / "bin/python").string()),
                                  shell_word((source_dir() / "tests/support/call.py").string()), weights));
  }
}

TEST_CASE("the language model's check fails for a fault in its first layer or its last") {
  const std::string selection = "ai.model --set weights=q4 --set tokens=1,1024";
  for (const int layer : {0, 2}) {
    INFO("layer " << layer);
    // A skipped layer, and a wrong position.
    require_caught(selection, "ai/model_residual.cl", "before + row_sum(",
                   fmt::format("before + ((next_norm - 1) / 2 != {}) * row_sum(", layer));
    require_caught(selection, "ai/model_normalised.cl", "(position * HEAD_SIZE",
                   fmt::format("((position - (layer == {})) * HEAD_SIZE", layer));
    // A skipped query head, and one head's older entry in place of the new one.
    require_caught(selection, "ai/model_attention.cl", "  attend_to_cache(attended, partials, head, &space);",
                   fmt::format(R"(attend_to_cache(attended, partials, head, &space);
                     barrier(CLK_GLOBAL_MEM_FENCE);
                     if (layer == {} && kv_head == 0 && get_local_id(0) == 0)
                       for (uint d = 0; d < HEAD_SIZE; ++d) partials[get_group_id(0) * PARTIAL_SIZE + d].y = 0;)",
                               layer));
    require_caught(selection, "ai/model_attention.cl", "attend_to_cache(attended, partials, head,",
                   fmt::format(R"(Head stale = head;
                     if (layer == {} && kv_head == 1) {{
                       stale.new_k = head.k + (tokens - 1) * HEAD_VECTORS;
                       stale.new_v = head.v + (tokens - 1) * HEAD_VECTORS;
                     }}
                     attend_to_cache(attended, partials, stale,)",
                               layer));
  }
}

TEST_CASE("decode attention computes the partials that never arrive and is wrong if it does not") {
  for (const Status status : {Status::ok, Status::wrong}) {
    const Sandbox sandbox;
    sandbox.edit_kernel("ai/hand_over.h", "publish(partials +",
                        "if (tile_of(ticket) == SPLITS - 1) publish(partials +");
    if (status == Status::wrong)
      sandbox.edit_kernel("ai/split_kv.h", "++fallbacks <= SPLITS", "++fallbacks < 2");
    sandbox.shell(
        "clgauge run ai.attention -d opencl --suite smoke --set phase=decode --set batch=2 --set tokens=300 "
        "--set LAUNCHES=1 --set GROUP=96 --set GROUPS=9 --kernel-dir kernels -o r.json");
    CHECK(sandbox.results().results.at(0).status == status);
  }
}

TEST_CASE("every layer of a model has memory of its own within a consumer card's limits") {
  DeviceInfo card = gpu("opencl", 32, 1024, 48, true);
  card.memory_bytes = size_t{6} << 30;
  card.max_allocation_bytes = size_t{512} << 20;
  // Llama 3's published counts of parameters, less the norms' gains and the 8B's separate embedding.
  for (const auto& [model, parameters, layers] :
       {std::tuple{"8b", 8030261248 - 65 * 4096 - 128256 * 4096, 32}, {"3b", 3212749824 - 57 * 3072, 28}}) {
    int64_t bytes = 0;
    for (const ArraySpec& array :
         describe(built_in(), {.bench_case = model_case(model, "q4", 1024)}, card).arrays) {
      if (array.name.starts_with("layer") || array.name.starts_with("embedding"))
        bytes += static_cast<int64_t>(array.bytes());
    }
    CHECK(bytes == parameters / 32 * 18 + int64_t{layers} * 1024 * 2 * 8 * 128 * 2);
  }
}

TEST_CASE("a model's limit is the memory's bandwidth over the bytes of its weights and its cache") {
  DeviceInfo card = pocl().info();
  card.memory_gb_per_second = 500;
  card.cache_bytes = 1 << 20;
  PoclAs device(card);
  Workbench workbench(device, {});
  constexpr double weights = 250 * 96 + 3 * 96 * (1280 + 768 + 3 * 160);
  constexpr double cache = 3.0 * 2 * 2 * 131072 * 128;
  CHECK(require_ok(workbench, model_case("tiny", "q8", 131072)).limit.value_or(0) ==
        doctest::Approx(500e9 / (weights * 34 / 32 + cache * 2)).epsilon(1e-9));
}

TEST_CASE("a card that is too small for a model gets the next smaller one with the same context") {
  DeviceInfo card = gpu("opencl", 32, 1024, 48, true);
  card.memory_bytes = size_t{4} << 30;
  const Case large = model_case("8b", "q4", 1024);
  CHECK(obstacle_to(built_in(), large, card));
  CHECK(with_fitted_cases(built_in(), {large}, card, "standard", {}) ==
        std::vector{large, model_case("3b", "q4", 1024)});
  CHECK(with_fitted_cases(built_in(), {large}, card, "standard", parse_settings({"model=8b"})).size() == 1);
}

TEST_CASE(
    "the language model's kernels are right with a GPU's parameters at the shapes that take other paths") {
  Workbench workbench(pocl_as_gpu(), {});
  const std::vector<std::pair<std::string, std::vector<std::string>>> shapes{
      {"ai.model", {"tokens=700", "weights=q4,q8,fp16", "GROUP=128"}},
      {"ai.model", {"tokens=700", "LAUNCHES=1,2"}},
      {"ai.gemv", {"rows=9", "columns=1,4100"}},
      {"ai.attention", {"phase=decode", "batch=1", "tokens=2300", "GROUP=48", "UNROLL=2", "GROUPS=100"}},
      {"ai.attention", {"phase=decode", "batch=2", "tokens=20,300", "LAUNCHES=1,2"}},
      {"ai.softmax", {"rows=37", "columns=64,150"}},
      {"ai.rmsnorm", {"rows=37", "columns=150"}},
      {"ai.softmax", {"rows=1,2", "columns=40001"}},
      {"ai.rmsnorm", {"rows=1,2", "columns=40001"}}};
  for (const auto& [benchmark, settings] : shapes) {
    for (const Case& bench_case : cases_of(benchmark, settings)) require_ok(workbench, bench_case);
  }
}

}  // namespace clgauge::test
