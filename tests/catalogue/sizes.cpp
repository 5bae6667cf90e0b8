#include <cmath>
#include <set>

#include "base/random.hpp"
#include "core/benchmark.hpp"
#include "cpu_ref/arithmetic/chains.h"
#include "cpu_ref/math/gemm.h"
#include "cpu_ref/memory/latency.h"
#include "os/library.hpp"
#include "support/cases.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

template <class T, class Gemm>
void compare_with_openblas(const char* name, Gemm oracle, Gemm tuned) {
  using Cblas = void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  auto* const openblas = os::Library("libopenblas.so.0").function<Cblas>(name);
  for (const int n : {1, 7, 131, 300}) {
    const auto count = static_cast<size_t>(n) * n;
    const auto a = random_values<T>(count, 1);
    const auto b = random_values<T>(count, 2);
    std::vector<T> want(count);
    constexpr int row_major = 101;
    constexpr int as_it_is = 111;
    openblas(row_major, as_it_is, as_it_is, n, n, n, 1, a.data(), n, b.data(), n, 0, want.data(), n);
    for (const Gemm ours : {oracle, tuned}) {
      std::vector<T> c(count, NAN);
      ours(c.data(), a.data(), b.data(), n);
      OutputCheck check("c", scalar_of<T>, absolute(2 * n * epsilon<T>), std::as_bytes(std::span{want}));
      check.add(std::as_bytes(std::span{c}));
      CHECK_MESSAGE(check.passed(), name << " " << n);
    }
  }
}

}  // namespace

TEST_CASE("every benchmark is right at its smallest size and at primes and at seeded sizes") {
  Workbench workbench(pocl(), {});
  uint64_t seed = 0;
  for (const Case& bench_case : odd_size_cases({0, 1, 30, 63})) require_ok(workbench, bench_case, ++seed);
}

TEST_CASE("the kernel parameters of a GPU's standard run are right at aligned sizes") {
  Workbench workbench(pocl_as_gpu(), {});
  std::vector<Result> results;
  for (const Case& bench_case : aligned_gpu_cases()) {
    results.push_back({require_ok(workbench, bench_case), "", bench_case});
  }
  require_gpu_parameters(results);
}

TEST_CASE("strided and misaligned streams touch their own words and no others") {
  Workbench workbench(pocl(), {});
  for (const char* benchmark : {"memory.read", "memory.write", "memory.copy", "memory.triad"}) {
    require_ok(workbench, {benchmark, "portable", {{"bytes", 70004}, {"stride", 7}, {"offset", 3}}});
    require_ok(workbench, {benchmark, "portable", {{"bytes", 70004}, {"stride", 1}, {"offset", 1}}});
  }
}

TEST_CASE("the transposition is right in either order of its groups") {
  Workbench workbench(pocl(), {});
  for (const int64_t order : {1, 2}) {
    for (const int64_t n : {67, 128}) {
      require_ok(workbench, {"math.transpose", "portable", {{"type", "fp32"}, {"n", n}, {"ORDER", order}}});
    }
  }
}

TEST_CASE("every case of the full suite's arithmetic and local memory is right" *
          doctest::test_suite("slow")) {
  Workbench workbench(pocl(), {});
  for (const Case& bench_case : own_cases("full")) {
    const std::string category = bench_case.category();
    if (category.starts_with("int") || category == "fp32" || category == "fp64" || category == "local") {
      require_ok(workbench, bench_case);
    }
  }
}

TEST_CASE("a peak kernel counts the iterations that it is given") {
  Workbench workbench(pocl(), {});
  const auto work_of = [&](int64_t iterations) {
    return execute(built_in(),
                   {.bench_case = {"int32.add", "portable", {{"width", 4}, {"ITERATIONS", iterations}}}},
                   workbench)
        .rounds.at(0)
        .work;
  };
  CHECK(work_of(6) == 2 * work_of(3));
}

TEST_CASE("the chase visits every node once and its steps have no pattern to prefetch") {
  for (const uint32_t nodes : {2U, 3U, 1000U, 4096U}) {
    const RefTour tour{nodes, 1, 77};
    std::vector<uint32_t> next(nodes, nodes);
    ref_tour_link(next.data(), tour);
    std::set<uint32_t> seen;
    std::set<uint32_t> steps;
    for (uint32_t at = 0; seen.insert(at).second; at = next.at(at)) {
      steps.insert((next.at(at) + nodes - at) % nodes);
    }
    CHECK(seen.size() == nodes);
    CHECK(steps.size() > nodes / 2 - 1);
  }
}

TEST_CASE("the half-precision reference agrees with NumPy's") {
  auto starts = random_values<float>(2 * ref_chain_seeds, 1, {-1, 1, 0x1p-10});
  auto constants = random_values<float>(2 * ref_chain_seeds, 2, {-1.95, -1.6, 0x1p-10});
  std::vector<float> sums(ref_chain_seeds);
  ref_fp16_fma.oracle(sums.data(), {starts.data(), constants.data(), 1, 1, 500});
  const Sandbox sandbox;
  for (const auto& [name, values] :
       {std::pair{"starts", &starts}, {"constants", &constants}, {"sums", &sums}}) {
    sandbox.write(name, {reinterpret_cast<const char*>(values->data()), values->size() * sizeof(float)});
  }
  sandbox.python("catalogue/sizes.py", "check_half_precision_chains");
}

TEST_CASE("the GEMM references agree with OpenBLAS") {
  compare_with_openblas<float>("cblas_sgemm", ref_gemm_f32, ref_gemm_tuned_f32);
  compare_with_openblas<double>("cblas_dgemm", ref_gemm_f64, ref_gemm_tuned_f64);
}

TEST_CASE("every case of the standard suite but the language models fits in 2 GiB of a GPU's memory") {
  DeviceInfo device = gpu("opencl", 32, 1024, 48, true);
  device.memory_bytes = size_t{2} << 30;
  device.architecture = "sm_90";
  for (const Case& bench_case : own_cases("standard", "opencl", true)) {
    INFO(label(bench_case));
    if (bench_case.benchmark != "ai.model")
      CHECK_NOTHROW(describe(built_in(), {.bench_case = bench_case}, device));
  }
}

TEST_CASE("the guide to adding a benchmark shows the three files of math.vector_add as they are") {
  const std::string guide = os::read_file(source_dir() / "docs/adding-a-benchmark.md", 1);
  for (const char* file :
       {"host/bench/math/vector_add.cpp", "cl/math/vector_add.cl", "cpu_ref/math/vector_add.c"}) {
    CHECK_MESSAGE(guide.find(os::read_file(source_dir() / file, 1)) != std::string::npos, std::string(file));
  }
}

}  // namespace clgauge::test
