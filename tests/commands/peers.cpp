// scripts/peers: which goals it counts as met, and which runs it takes. No peer is run.

#include "base/text.hpp"
#include "results/results_file.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

std::string in_scripts(const std::string& name) { return (source_dir() / "scripts" / name).string(); }

/// What a function of peers.py prints. It finds the H100's results in h100.json.
std::string printed_by(const std::string& function) {
  Sandbox sandbox;
  sandbox.environment["PYTHONPATH"] = in_scripts("");
  fs::copy_file(source_dir() / "reports/h100.json", sandbox.path("h100.json"));
  return sandbox.python("commands/peers.py", function);
}

/// Runs scripts/peers.py for the drawn sizes on a made-up H100. tests/support/mock_clgauge.py describes
/// `speeds`.
Finished with_drawn_sizes(int code, const std::string& speeds, const std::string& options) {
  const Sandbox sandbox;
  fs::copy_file(source_dir() / "reports/h100.json", sandbox.path("here.json"));
  sandbox.write("stand-in", "#!/bin/sh\nexec " + python_program("mock_clgauge.py") + " " +
                                shell_word(speeds) + " \"$@\"\n");
  return sandbox.expect(code, "chmod +x stand-in && python3 " + shell_word(in_scripts("peers.py")) +
                                  " --clgauge ./stand-in " + options + " | tr -s ' '; exit ${PIPESTATUS[0]}");
}

}  // namespace

TEST_CASE("a goal is met only if all its rows are measured and reach it") {
  CHECK(printed_by("print_tallies") ==
        "1 of the 2 measured goals are met.\n"
        "0 of the 1 measured goals are met. Not measured in full: half known, unknown.\n");
}

TEST_CASE("a goal whose peer is missing from the run is not measured") {
  CHECK(printed_by("print_tally_without_peers") ==
        "0 of the 0 measured goals are met. Not measured in full: fft.2d, string.hybrid.\n");
}

TEST_CASE("the backends are compared on the cases that both support") {
  CHECK(printed_by("print_backend_rows") == "True ['fp32.fma 4 on CUDA']\n");
}

TEST_CASE("scripts/peers takes only a default standard run of the same card and says so before it measures") {
  const Sandbox sandbox;
  const Results run = load_results(source_dir() / "reports/h100.json");
  // A results file lists devices as `clgauge devices --json` does.
  sandbox.write("here.json", results_text(run));
  sandbox.write("stand-in",
                "#!/bin/sh\n[ \"$1\" = devices ] && exec cat here.json\necho measuring\nexit 3\n");
  const auto errors_after = [&](const std::function<void(Results&)>& change) {
    Results changed = run;
    change(changed);
    sandbox.write("run.json", results_text(changed));
    return sandbox
        .expect(1, "chmod +x stand-in && python3 " + shell_word(in_scripts("peers.py")) +
                       " --clgauge ./stand-in --results run.json")
        .err;
  };
  CHECK_CONTAINS(errors_after([](Results&) {}), "measuring");

  const std::string refused = "run.json cannot be used: ";
  const std::string elsewhere = refused + "it was not measured on this opencl:0 and its present driver\n";
  CHECK(errors_after([](Results& results) { results.devices[0].uuid = "another"; }) == elsewhere);
  CHECK(errors_after([](Results& results) { results.devices[0].driver = "older"; }) == elsewhere);
  CHECK(errors_after([](Results& results) {
          results.run.suite = "quick";
          results.run.kind = SuiteKind::quick;
        }) == refused + "its suite is quick, not standard\n");
  CHECK(errors_after([](Results& results) { results.run.tuning = "t.json"; }) ==
        refused + "the run was made with --tuning\n");
}

TEST_CASE("a seed draws a dozen sizes from end to end of each range and always the same") {
  CHECK(printed_by("check_and_print_drawn_sizes") ==
        "627 809 928 1048 1561 1881 2289 3059 3467 4573 5162 7238 True\n");
}

TEST_CASE("the drawn sizes are judged by their geometric mean and by their minimum") {
  const std::string all = with_drawn_sizes(1, R"({"others": 95})", "--only-sizes --seeds 1").out;
  for (const char* family :
       {"math.gemm fp32", "math.transpose", "math.reduce", "image.convolve", "image.resize", "fft.1d c2c",
        "fft.1d r2c", "fft.2d", "string.match", "irregular.scan", "irregular.sort keys",
        "irregular.sort pairs", "irregular.spmv", "matrix.gemm fp16", "matrix.gemm int8", "montecarlo.circle",
        "montecarlo.integrate", "ai.gemv fp16"}) {
    CHECK_CONTAINS(all, family + std::string(", seed 1, geometric mean 95 "));
  }
  CHECK_CONTAINS(all, "\n6 bytes 95 our read 100 0.950 0.60 0.71\n");
  CHECK_CONTAINS(all, "fft.2d, seed 1, geometric mean 95 cufft 100 0.950 1.00 1.20 below the floor\n");
  CHECK_CONTAINS(all, "ai.softmax, seed 1, geometric mean 95 memory floor 50 1.900 0.75 0.90\n");
  CHECK_CONTAINS(all, "4 of the 21 measured goals are met.");

  const std::string one_slow =
      with_drawn_sizes(1, R"({"809": 50, "others": 100})", "--only-sizes math.gemm --seeds 1 2").out;
  CHECK_CONTAINS(one_slow, "seed 1, geometric mean 94.387 cublas 100 0.944 0.88 1.00 short of the goal\n");
  CHECK_CONTAINS(one_slow, "seed 1, minimum (n=809) 50 cublas 100 0.500 0.60 0.71 below the floor\n");
  CHECK_CONTAINS(one_slow, "seed 2, geometric mean 100 cublas 100 1.000 0.88 1.00\n");
  CHECK(one_slow.find("fft") == std::string::npos);
}

TEST_CASE("a drawn size that the kernel does not support is below the floor") {
  CHECK_CONTAINS(
      with_drawn_sizes(1, R"({"809": null, "others": 100})", "--only-sizes math.gemm --seeds 1").out,
      "seed 1, minimum (n=809) 0 cublas 100 0.000 0.60 0.71 below the floor\n");
}

TEST_CASE("our kernels run at the drawn sizes through CUDA if that is asked for") {
  CHECK_CONTAINS(with_drawn_sizes(0, R"({"device": "cuda:0", "others": 120})",
                                  "--only-sizes irregular.scan --seeds 1 --on-cuda")
                     .out,
                 "irregular.scan, seed 1, geometric mean 120 cub 100 1.200 0.95 1.15\n");
}

}  // namespace clgauge::test
