// How matrix.gemm divides products of any shape.

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "runner/tuning/alternatives.hpp"
#include "support/cases.hpp"
#include "support/devices.hpp"
#include "support/drivers.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

DeviceInfo nvidia_card(const std::string& architecture) {
  DeviceInfo device = gpu("opencl", 32, 1024, 48, true);
  device.architecture = architecture;
  device.compute_units = 132;
  return device;
}

Case shaped(const std::string& settings, const std::string& variant = "intrinsic") {
  return cases_of("matrix.gemm", split(settings, ' '), variant).at(0);
}

KernelParameters on_hopper(const std::string& settings) {
  return describe(built_in(), {.bench_case = shaped(settings)}, nvidia_card("sm_90")).kernel_parameters;
}

}  // namespace

TEST_CASE("a large product gets Hopper's largest tile and no split-K") {
  for (const std::string type : {"fp16", "tf32", "int8", "fp8"}) {
    const KernelParameters expected{{"TILE_M", 128}, {"TILE_N", 256}, {"PART_M", 64},
                                    {"PART_N", 256}, {"STAGES", 4},   {"SPLIT", 1}};
    CHECK(on_hopper("m=4096 n=4096 k=4096 type=" + type) == expected);
  }
}

TEST_CASE("small and skinny and deep products give work to most of the compute units") {
  for (const std::string instruction : {" type=fp16 wgmma=yes", " type=fp16 wgmma=no"}) {
    for (const std::string shape : {"m=1024 n=1024 k=1024", "m=16 n=4096 k=16384", "m=256 n=256 k=32768"}) {
      const Case bench_case = shaped(shape + instruction);
      INFO(label(bench_case));
      const KernelParameters chosen = on_hopper(shape + instruction);
      const auto tiles = [&](const char* side, const char* tile) {
        return (std::get<int64_t>(bench_case.params.at(side)) + chosen.at(tile) - 1) / chosen.at(tile);
      };
      CHECK(tiles("m", "TILE_M") * tiles("n", "TILE_N") * chosen.at("SPLIT") >= 100);
    }
  }
  CHECK(on_hopper("m=16 n=4096 k=16384 type=fp16 wgmma=no").at("TILE_M") == 16);
}

TEST_CASE("no tiling takes more local memory than an NVIDIA GPU has for a work-group") {
  for (const auto& [architecture, kib] : {std::pair{"sm_75", 64U}, {"sm_86", 99U}, {"sm_80", 163U}}) {
    const DeviceInfo device = nvidia_card(architecture);
    size_t most = 0;
    for (const Case& bench_case : {shaped("m=4096 n=4096 k=4096 type=fp16"),
                                   cases_of("ai.attention", {"tokens=4096"}, "intrinsic").at(0)}) {
      auto choices = alternatives_of(
          built_in(), {.bench_case = bench_case, .sample_seconds = 1, .chooses = true}, device);
      choices.emplace_back();
      for (const KernelParameters& changes : choices) {
        const Outline outline =
            describe(built_in(), {.bench_case = bench_case, .kernel_parameters = changes}, device);
        most = std::max(most, outline.kernels.at(0).opt_in_local_bytes);
      }
    }
    CHECK(most > device.local_memory_bytes);
    CHECK(most <= kib << 10);
  }
}

TEST_CASE("a GPU's tilings are right for skinny and deep products and for more than one band of tiles") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const char* settings :
       {"m=1 n=300 k=1000 type=fp16", "m=17 n=3 k=2001 type=fp8 SPLIT=7", "m=33 n=70 k=515 type=int8 SPLIT=3",
        "m=19 n=35 k=77 type=fp64 SPLIT=10", "m=290 n=70 k=40 type=tf32 TILE_M=16 TILE_N=32 SPLIT=2"}) {
    require_ok(workbench, shaped(settings, "portable"));
  }
}

TEST_CASE("oclgrind finds nothing in the matrix product's pipeline with edges and split-K") {
  Sandbox sandbox;
  const std::string tile = " TILE_M=32 TILE_N=32 SPLIT=2";
  sandbox.write("edges.json", suite_of({shaped("m=33 n=5 k=70 type=fp16" + tile, "portable"),
                                        shaped("m=3 n=35 k=130 type=int8" + tile, "portable")}));
  wrap_worker(sandbox, "oclgrind --check-api --data-races --uniform-writes");
  sandbox.expect(0, "bin/clgauge run -d opencl:0 --suite edges.json -o r.json");
  CHECK(sandbox.read("worker.log") == "");
  require_all_ok(sandbox.results());
}

TEST_CASE("a pipeline or a split that the kernel cannot take is refused unbuilt") {
  const std::string product = "m=512 n=512 k=512 type=fp16 ";
  for (const auto& [settings, reason] :
       {std::pair{"SPLIT=9", "SPLIT must be at most 8"},
        {"TILE_N=96", "with wgmma"},
        {"TILE_M=128 TILE_N=256 STAGES=5", "STAGES"},
        {"wgmma=no STAGES=1", "STAGES"},
        {"wgmma=no COPY=1 STAGES=3", "COPY=1"},
        {"wgmma=no TILE_K=48", "TILE_K"},
        {"wgmma=no TILE_M=128 TILE_N=256 TILE_K=64 STAGES=5", "local memory"}}) {
    CHECK_THROWS_WITH(on_hopper(product + settings), doctest::Contains(reason));
  }
}

}  // namespace clgauge::test
