// Walks the registry through oclgrind, which finds data races and bad accesses.

#include "support/cases.hpp"
#include "support/drivers.hpp"

namespace clgauge::test {
namespace {

/// oclgrind exits 0 whatever it finds, and writes that to stderr.
std::string oclgrind_findings(Sandbox& sandbox, const std::string& options, const std::string& arguments) {
  wrap_worker(sandbox, "oclgrind --check-api --data-races --uniform-writes --num-threads 2 " + options);
  sandbox.shell("bin/clgauge run -d opencl:0 --timeout 600 -o r.json" + arguments);
  return sandbox.read("worker.log");
}

void require_clean_at_aligned_sizes(const std::string& selection) {
  Sandbox sandbox;
  sandbox.write("aligned.json", suite_of(aligned_gpu_cases()));
  CHECK(oclgrind_findings(sandbox, "--local-mem-size 49152", selection + " --suite aligned.json") == "");
  const Results results = sandbox.results();
  CHECK(result_of(results, "math.gemm").kernel_parameters.at("TILE_M") == 128);
  require_all_ok(results);
  require_gpu_parameters(results.results);
}

}  // namespace

TEST_CASE("oclgrind finds no race and no bad access in any kernel with a GPU's parameters") {
  Sandbox sandbox;
  CHECK(oclgrind_findings(sandbox, "", own_smoke_suite()) == "");
  const Results results = sandbox.results();
  CHECK(results.devices.at(0).name == "Oclgrind Simulator");
  CHECK(results.devices.at(0).type == "gpu");
  require_ok_or_unsupported(results);
}

TEST_CASE("oclgrind finds nothing in a GPU's tilings of GEMM and transposition and FFT and convolution") {
  require_clean_at_aligned_sizes(" math.gemm math.transpose fft.1d image.convolve --variant portable");
}

TEST_CASE("oclgrind finds nothing with any kernel parameters of a GPU's standard run at aligned sizes" *
          doctest::test_suite("slow")) {
  require_clean_at_aligned_sizes("");
}

TEST_CASE("oclgrind finds nothing with an odd work-group limit and little local memory") {
  Sandbox sandbox;
  CHECK(oclgrind_findings(sandbox, "--max-wgsize 48 --local-mem-size 4096", own_smoke_suite()) == "");
  CHECK(sandbox.results().devices.at(0).max_group_size == 48);
  require_ok_or_unsupported(sandbox.results());
}

TEST_CASE("oclgrind finds nothing in decode attention's hand-over or in its fallback") {
  for (const std::string publishes : {"true", "tile_of(ticket) == SPLITS - 1"}) {
    Sandbox sandbox;
    sandbox.edit_kernel("ai/hand_over.h", "publish(partials +", "if (" + publishes + ") publish(partials +");
    CHECK(oclgrind_findings(
              sandbox, "",
              " ai.attention --suite smoke --set phase=decode --set batch=1 --set tokens=13 --set LAUNCHES=1 "
              "--set GROUP=48 --set GROUPS=9 --set POLLS=1 --kernel-dir kernels") == "");
    require_all_ok(sandbox.results());
  }
}

TEST_CASE("oclgrind finds nothing in the look-back of the scan and the sort or in their fallback") {
  for (const char* peek : {"atomic_or(word, 0u)", "NOT_READY"}) {
    Sandbox sandbox;
    sandbox.edit_kernel("irregular/look_back.h", "atomic_or(word, 0u)", peek);
    CHECK(oclgrind_findings(
              sandbox, "",
              " irregular.scan irregular.sort --suite smoke --set n=601 --set GROUP=32 --set UNROLL=1 "
              "--set ITEMS=5 --set WINDOW=2 --set POLLS=1 --kernel-dir kernels") == "");
    require_all_ok(sandbox.results());
  }
}

TEST_CASE("a missing barrier and a read past the end are findings of oclgrind") {
  Sandbox sandbox;
  sandbox.edit_kernel("math/gemm.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "");
  sandbox.edit_kernel("math/vector_add.cl", "i < n;", "i <= n;");
  const std::string findings =
      oclgrind_findings(sandbox, "--max-errors 5",
                        " math --suite smoke --variant portable --set type=fp32 --kernel-dir kernels");
  CHECK_CONTAINS(findings, "data race");
  CHECK_CONTAINS(findings, "Invalid read");
}

}  // namespace clgauge::test
