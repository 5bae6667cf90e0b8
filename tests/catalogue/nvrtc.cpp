#include <regex>

#include "core/benchmark.hpp"
#include "cuda/compiler.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

DeviceInfo nvidia(int architecture) {
  DeviceInfo device = gpu("cuda", 32, 1024, 48, true);
  device.architecture = "sm_" + std::to_string(architecture);
  return device;
}

void compile_without_spills(const Case& bench_case, KernelSource source, int architecture) {
  const std::regex spills("[1-9][0-9]* bytes spill|warning|Performance Loss");
  source.options.emplace_back("--ptxas-options=--verbose");
  const cuda::Binary binary = cuda::compile(source, architecture);
  INFO(label(bench_case) << " for sm_" << architecture << "\n" << binary.log);
  CHECK(binary.image.starts_with("\177ELF"));
  CHECK_CONTAINS(binary.log, " 0 bytes spill stores");
  CHECK_FALSE(std::regex_search(binary.log, spills));
}

void compile_for_nvidia(const std::vector<std::string>& suites,
                        const std::vector<int>& architectures = {75, 90}, bool only_intrinsic = false) {
  for (const int architecture : architectures) {
    for (const auto& [bench_case, source] : kernels_for(nvidia(architecture), suites)) {
      if (!only_intrinsic || bench_case.variant == "intrinsic")
        compile_without_spills(bench_case, source, architecture);
    }
  }
}

}  // namespace

TEST_CASE("every kernel compiles for NVIDIA sm_75 and sm_90 without spills") {
  compile_for_nvidia({"standard"});
}

TEST_CASE("the sweeps and odd sizes compile for NVIDIA GPUs without spills" * doctest::test_suite("slow")) {
  compile_for_nvidia({"smoke", "full"});
}

TEST_CASE("mma.sync compiles for Ampere and Ada and Blackwell without spills" * doctest::test_suite("slow")) {
  compile_for_nvidia({"standard"}, {80, 89, 120}, true);
}

TEST_CASE("the GEMMs for other shapes compile for NVIDIA GPUs without spills" * doctest::test_suite("slow")) {
  const std::vector<std::string> shapes{"type=fp16,int8,fp64", "m=1,48,700", "n=300,9000", "k=20000"};
  for (const int architecture : {75, 86, 90}) {
    for (const Case& bench_case : cases_of("matrix.gemm", shapes, "intrinsic")) {
      if (architecture == 75 && bench_case.has("type", "fp64")) continue;
      for (const KernelSource& source :
           describe(built_in(), {.bench_case = bench_case}, nvidia(architecture)).kernels)
        compile_without_spills(bench_case, source, architecture);
    }
  }
}

TEST_CASE("every fourth random kernel compiles as CUDA") {
  for (int64_t program = 4; program <= 100; program += 4) {
    const Job job{.bench_case = {"compiler.random", "portable", {{"program", program}}}};
    const Outline outline = describe(built_in(), job, gpu("cuda", 32, 1024, 48, true));
    CHECK(cuda::compile(outline.kernels.at(0), 90).image.starts_with("\177ELF"));
  }
}

TEST_CASE("CUDA contracts only in a kernel file that has OpenCL's pragma for it") {
  const Sandbox sandbox;
  const auto fuses = [&](const std::string& pragma) {
    sandbox.write("k.cl", pragma + "__kernel void k(__global float* x) { x[0] = x[1] * x[2] + x[3]; }");
    const KernelSource source = KernelFiles{sandbox.path("")}.source("cuda", "k.cl", "k", {});
    return cuda::compile(source, 990).image.find("fma.rn") != std::string::npos;
  };
  CHECK_FALSE(fuses(""));
  CHECK(fuses("#pragma OPENCL FP_CONTRACT ON\n"));
}

TEST_CASE("a GPU newer than NVRTC gets PTX and an older one is unsupported") {
  const KernelSource source =
      KernelFiles{}.source("cuda", "math/vector_add.cl", "vector_add", {{"GROUP", "64"}});
  CHECK_CONTAINS(cuda::compile(source, 990).image, ".entry vector_add");
  CHECK_THROWS_WITH(cuda::compile(source, 30), doctest::Contains("the device is sm_30"));
}

}  // namespace clgauge::test
