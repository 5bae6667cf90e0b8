#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// Runs each combination of the settings with a GPU's kernel parameters, or those that the settings give.
void require_right_as_a_gpu(const std::string& benchmark, const std::vector<std::string>& settings) {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case : cases_of(benchmark, settings)) require_ok(workbench, bench_case);
}

/// Dozens of tiles, with windows that are shorter than that.
constexpr const char* many_tiles =
    "clgauge run irregular.scan irregular.sort -d opencl --suite smoke --set n=5003 --set GROUP=24 --set "
    "UNROLL=1 "
    "--set ITEMS=5 --set WINDOW=3 --set POLLS=2 -o r.json";

/// Runs `many_tiles` with another way to read a descriptor's `word`.
void run_with_peek(const Sandbox& sandbox, const std::string& peek, int code) {
  sandbox.edit_kernel("irregular/look_back.h", "return atomic_or(word, 0u);", peek);
  sandbox.expect(code, many_tiles + std::string(" --kernel-dir kernels"));
  const Results results = sandbox.results();
  CHECK(results.results.size() == 3);
  for (const Result& result : results.results)
    CHECK(result.status == (code == 0 ? Status::ok : Status::wrong));
}

}  // namespace

TEST_CASE("the scan's references agree with NumPy") {
  const Sandbox sandbox;
  sandbox.expect(0, "clgauge run irregular.scan -d cpu:0 --suite smoke --set n=1,1025,100003 --dump dump");
  sandbox.python("families/irregular.py", "check_scan");
}

TEST_CASE("the scan is right around the ends of tiles and with thousands of them") {
  require_right_as_a_gpu("irregular.scan", {"n=11263,11264,11265,22528,33794", "UNROLL=11"});
  require_right_as_a_gpu("irregular.scan", {"n=144,145,20737", "GROUP=3", "UNROLL=1"});
}

TEST_CASE("the C sort is NumPy's stable sort on random and sorted and few-valued and equal keys") {
  const Sandbox sandbox;
  sandbox.expect(0,
                 "clgauge run irregular.sort -d cpu:0 --suite smoke --set n=50021 --set threads=3 --set "
                 "keys=random,sorted,few,equal --dump dump");
  sandbox.python("families/irregular.py", "check_sort");
}

TEST_CASE("the sort's kernels are stable on sorted and few-valued and equal keys over several tiles") {
  const std::vector<std::string> settings{"keys=random,sorted,few,equal", "n=23808,23809", "ITEMS=31"};
  require_right_as_a_gpu("irregular.sort", settings);
  Workbench workbench(pocl(), {});
  for (const Case& bench_case : cases_of("irregular.sort", settings)) require_ok(workbench, bench_case);
}

TEST_CASE("a sort that puts the keys in order and is not stable is wrong") {
  const Sandbox sandbox;
  sandbox.edit_kernel(
      "irregular/sort.cl", "entries[VALUES ? tags[k] % (1 << TAG_SHIFT)",
      "entries[VALUES ? (index_in_tile(k) < 3 ? (index_in_tile(k) + 1) % 3 : index_in_tile(k))");
  sandbox.expect(
      3,
      "clgauge run irregular.sort -d opencl --suite smoke --set values=yes --set keys=equal --set n=9 "
      "--kernel-dir kernels -o r.json");
  CHECK_CONTAINS(sandbox.results().results.at(0).message, "3 of 9 elements are wrong: sorted_values[0]");
}

TEST_CASE("the scan and the sort are right when their work-groups run one after another") {
  Sandbox sandbox;
  sandbox.environment["POCL_MAX_PTHREAD_COUNT"] = "1";
  sandbox.expect(0, many_tiles);
  CHECK(sandbox.results().devices.at(0).compute_units == 1);
  require_all_ok(sandbox.results());
}

TEST_CASE("the scan and the sort are right when every look-back fails and wrong if the fallback does too") {
  const Sandbox sandbox;
  run_with_peek(sandbox, "return NOT_READY;", 0);
  sandbox.edit_kernel("irregular/scan.cl", "share_of_aggregate(words, tiles_left)",
                      "share_of_aggregate(words, 0)");
  sandbox.edit_kernel("irregular/sort.cl", "keys + (tiles_left - 1) * TILE", "keys");
  run_with_peek(sandbox, "return NOT_READY;", 3);
}

TEST_CASE("the scan and the sort are right when some words of some descriptors never arrive") {
  run_with_peek(
      Sandbox{},
      "return ((uint)(size_t)word + (uint)get_group_id(0)) * 2654435761u >> 30 ? atomic_or(word, 0u) : 0;",
      0);
}

TEST_CASE("the scan and the sort are right when they look back over many windows of aggregates") {
  const Sandbox sandbox;
  sandbox.edit_kernel("irregular/scan.cl", "if (item == 0) publish_sum(descriptors, tile, PREFIX,",
                      "if (item == 0 && tile % 11 == 0) publish_sum(descriptors, tile, PREFIX,");
  sandbox.edit_kernel("irregular/sort.cl", "if (own[i].tiles_left == 0)",
                      "if (own[i].tiles_left == 0 && (tile + digit) % 11 == 0)");
  run_with_peek(sandbox, "return atomic_or(word, 0u);", 0);
}

TEST_CASE("a sort that finds the descriptors of an earlier pass is wrong") {
  const Sandbox sandbox;
  sandbox.edit_kernel("irregular/look_back.h", "share[i] = NOT_READY;", "{}");
  sandbox.expect(3, many_tiles + std::string(" --kernel-dir kernels"));
  CHECK(result_of(sandbox.results(), "irregular.sort").status == Status::wrong);
}

TEST_CASE("the generated matrices are as documented and their products are SciPy's exactly") {
  const Sandbox sandbox;
  sandbox.expect(
      0, "clgauge run irregular.spmv -d cpu:0 --suite smoke --set rows=1,2,9,64,65,601,5000 --dump dump");
  sandbox.python("families/irregular.py", "check_spmv");
}

TEST_CASE("the sparse product is right when rows span many tiles and many groups of tiles") {
  require_right_as_a_gpu("irregular.spmv", {"rows=4096,9001"});
  require_right_as_a_gpu("irregular.spmv", {"rows=1024,3001", "GROUP=5", "UNROLL=2"});
}

TEST_CASE("a sparse product that drops one carry or rounds the matrix to TF32 is wrong") {
  const std::vector<std::pair<std::string, std::string>> edits{
      {"sum += carries[tile];", "sum += tile == 1 ? 0 : carries[tile];"},
      {"quad.x *= x[", "quad.x = as_float((as_uint(quad.x) + 0x1000) & ~0x1FFF) * x["}};
  for (const auto& [from, to] : edits) {
    const Sandbox sandbox;
    sandbox.edit_kernel("irregular/spmv.cl", from, to);
    sandbox.expect(
        3, "clgauge run irregular.spmv -d opencl --suite smoke --set matrix=grid --kernel-dir kernels");
  }
}

}  // namespace clgauge::test
