#include <cmath>

#include "base/text.hpp"
#include "runner/tuning/parameter_search.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

constexpr const char* one_case = " math.vector_add -d opencl --suite smoke --set timing=kernel ";

}  // namespace

TEST_CASE(
    "the search finds a peak that needs two parameters to move together and passes over wrong candidates") {
  size_t trials = 0;
  const auto attempt = [&](const KernelParameters& changes) {
    ++trials;
    KernelParameters all = changes;
    all.insert({{"A", 16}, {"B", 16}, {"C", 1}});
    const double speed = 100 - std::abs(std::log2(all["A"]) - 6) - std::abs(std::log2(all["C"]) - 3);
    return Trial{all["A"] * all["B"] == 256 ? speed : 0, all};
  };
  CHECK(search_parameters({}, attempt({}), attempt, [] { return true; }) ==
        KernelParameters{{"A", 64}, {"B", 4}, {"C", 8}});
  trials = 0;
  search_parameters({}, attempt({}), attempt, [&] { return trials < 3; });
  CHECK(trials == 3);
}

TEST_CASE("tune keeps a faster candidate only if it is right and its file marks a run as tuned") {
  const Sandbox sandbox;
  // The default group size is made slow, and the one above it fast and wrong.
  sandbox.edit_kernel("math/vector_add.cl", "const size_t quad = get_global_id(0);",
                      "const size_t quad = get_global_id(0) + (GROUP == 512);"
                      "for (volatile uint i = 0; GROUP == 256 && i < 20000; ++i) continue;");
  const std::string options = one_case + std::string("--kernel-dir kernels ");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge tune" + options + "--budget 600 -o t.json").out, "% with GROUP=");
  sandbox.expect(
      0, "clgauge run" + options + "--tuning t.json -o r.json; clgauge run" + options + "-o usual.json");
  sandbox.validate();
  const Result tuned = sandbox.results().results.at(0);
  CHECK(tuned.tuned);
  CHECK(tuned.kernel_parameters.at("GROUP") < 256);
  CHECK_CONTAINS(tuned.rerun, "--tuning");
  CHECK_FALSE(sandbox.results("usual.json").results.at(0).tuned);

  CHECK_CONTAINS(sandbox.shell("clgauge compare usual.json r.json").err,
                 "tuned results are compared with default ones");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge report usual.json r.json").out, "some have tuned parameters");
  sandbox.shell("clgauge run --baseline r.json -o again.json");
  CHECK(sandbox.results("again.json").results.at(0).tuned);
}

TEST_CASE("a tuning file of format version 1 opens whole and one for another device changes nothing") {
  Sandbox sandbox;
  const std::string run =
      "clgauge run" + (one_case + ("-o r.json --tuning " +
                                   shell_word((source_dir() / "tests/data/tuning-v1.json").string())));
  CHECK_CONTAINS(sandbox.expect(0, run).err, "has no parameters for these cases");
  CHECK_FALSE(sandbox.results().results.at(0).tuned);
  sandbox.inject("slow_clock");
  CHECK_CONTAINS(sandbox.expect(0, run).err, "was tuned with driver 1.0");
  CHECK(sandbox.results().results.at(0).kernel_parameters.at("GROUP") == 32);

  sandbox.write(
      "bad.json",
      R"({"format": "clgauge-tuning", "version": 1, "devices": [{"backend": "opencl", "name": "", "cases": [
    {"benchmark": "", "variant": "", "params": {}, "revision": 1, "kernel_parameters": {"GROUP": 0}}]}]})");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run" + (one_case + std::string("--tuning bad.json"))).err,
                 "GROUP that is not 1 to 65536");
  sandbox.expect(2, "clgauge run" + (one_case + std::string("--tuning r.json")));
}

}  // namespace clgauge::test
