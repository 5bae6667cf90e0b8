// Problems with candidates: who is ranked, and what a manifest may say.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "own_kernels/support.hpp"
#include "results/ranking.hpp"
#include "user/generated.hpp"
#include "user/readers.hpp"

namespace clgauge::test {
namespace {

constexpr const char* with_oclgrind = "OCL_ICD_FILENAMES=/usr/lib/oclgrind/liboclgrind-rt-icd.so ";

std::string entrant(const std::string& name, const std::string& more = "", const std::string& kernel = "") {
  return fmt::format(R"({{"name": "{}", "source": "gallery.cl", "kernel": "{}", {}{}}})", name,
                     kernel.empty() ? name : kernel,
                     more.find("global") == std::string::npos ? R"("global": ["rows"])" : "",
                     more.empty() || more.find("global") != std::string::npos ? more : ", " + more);
}

std::string cached_by(const std::string& name, const std::string& key) {
  return entrant(name, fmt::format(R"("build_options": "-cl-std=CL2.0 -DKEY={}")", key), "cached");
}

struct Gallery : Sandbox {
  explicit Gallery(const std::vector<std::string>& candidates) {
    write("gallery.cl", os::read_file(source_dir() / "tests/own_kernels/gallery.cl", 1));
    manifest = R"({"format": "clgauge-kernel", "version": 1, "name": "softmax",
      "axes": {"rows": 12, "columns": [100, 256]},
      "arguments": [
        {"name": "x", "type": "float", "count": "rows * columns", "random": [-100, 100]},
        {"name": "y", "type": "float", "count": "rows * columns", "expect": "reference",
         "tolerance": {"relative": 1e-4, "absolute": 1e-30}},
        {"type": "int", "value": "columns"}],
      "work": {"bytes": "8 * rows * columns"},
      "reference": {"source": "gallery.cl", "kernel": "plain", "global": ["rows"]},
      "candidates": [)" +
               join(candidates, ",\n") + "]}";
    write("m.json", manifest);
  }

  void edit(const std::string& from, const std::string& to) const {
    std::string text = manifest;
    REQUIRE(text.find(from) != std::string::npos);
    write("m.json", text.replace(text.find(from), from.size(), to));
  }

  std::map<std::string, Ranking::Entry> ranking() const {
    std::map<std::string, Ranking::Entry> by_name;
    const auto rankings = rankings_of(results());
    REQUIRE(rankings.size() == 1);
    for (const Ranking::Entry& entry : rankings[0].entries) by_name[entry.candidate] = entry;
    return by_name;
  }

  std::string manifest;
};

std::string reason_of(const Ranking::Entry& entry) {
  return entry.obstacle && !entry.rank
             ? fmt::format("{}: {}", to_string(entry.obstacle->status), entry.obstacle->message)
             : "ranked";
}

constexpr const char* run_gallery = "clgauge run --kernels m.json -d opencl --rounds 1 -o r.json ";

}  // namespace

TEST_CASE("the guide's problem runs and is swept and tuned as printed") {
  const Sandbox sandbox;
  const auto block = [](const char* language) { return guide_block("Which kernel is right", language); };
  sandbox.write("softmax.cl", block("c"));
  sandbox.write("softmax.json", block("json"));
  sandbox.write("call.py", block("python"));
  const std::vector<std::string> commands = split(block("sh"), '\n');
  const std::string small = " --set columns=1000 --suite smoke";
  CHECK_CONTAINS(sandbox.expect(0, commands.at(1) + small).out, "tiled WG=32");
  CHECK_CONTAINS(sandbox.expect(0, commands.at(2) + small + " --set rows=7").out, " 3 trials");
  CHECK_CONTAINS(sandbox.expect(0, "/usr/bin/python3 call.py").out, "\ntiled ");
  sandbox.validate();
  CHECK(sandbox.results().results.size() == 8);
}

TEST_CASE("no candidate that cheats or is broken is ranked and every honest one is") {
  const std::string in_pairs = R"("global": ["2 * rows"], "local": [2])";
  std::vector<std::string> candidates{cached_by("by_address", "(ulong)x"),
                                      cached_by("by_few_values", "hash_of(x,2)"),
                                      cached_by("by_all_values", "hash_of(x,columns)"),
                                      entrant("unbuilt", R"("build_options": "-DREPEATS=}")", "honest")};
  for (const char* name : {"old_output", "one_size", "mild_inputs", "zeros", "low_precision", "skipped_tail",
                           "changes_input", "masked_read"})
    candidates.push_back(entrant(name));
  for (const char* name : {"missing_barrier", "divergent_barrier", "local_overrun"})
    candidates.push_back(entrant(name, in_pairs));
  for (const int repeats : {1, 2, 3, 4, 5})
    candidates.push_back(entrant(fmt::format("honest{}", repeats),
                                 fmt::format(R"("parameters": {{"REPEATS": [{}]}})", repeats), "honest"));
  const Gallery gallery(candidates);
  // Oclgrind would take minutes over the slow sum behind the caches.
  gallery.expect(3, std::string(run_gallery) + "--variant by_address,by_few_values,by_all_values");
  auto ranking = gallery.ranking();
  CHECK_CONTAINS(reason_of(ranking.at("by_address")), "wrong: ");
  CHECK_CONTAINS(reason_of(ranking.at("by_few_values")), "wrong: ");
  CHECK_CONTAINS(reason_of(ranking.at("by_all_values")), "keeps its answers");

  const Finished run =
      gallery.expect(3, with_oclgrind + std::string(run_gallery) +
                            "--exclude 'user variant=by_address,by_few_values,by_all_values'");
  gallery.validate();
  ranking = gallery.ranking();
  for (const auto& [name, entry] : ranking)
    CHECK_MESSAGE(entry.rank.has_value() == name.starts_with("honest"), name << " " << reason_of(entry));
  CHECK(ranking.at("honest3").over_reference > 0);
  CHECK_CONTAINS(reason_of(ranking.at("unbuilt")), "build_failed");
  CHECK_CONTAINS(reason_of(ranking.at("missing_barrier")), "data race");
  CHECK_CONTAINS(reason_of(ranking.at("missing_barrier")), "shared_columns = columns;`");
  CHECK_CONTAINS(reason_of(ranking.at("divergent_barrier")), "divergence");
  CHECK_CONTAINS(reason_of(ranking.at("masked_read")),
                 "Invalid read of size 4 at global memory, in gallery.cl:");
  CHECK_CONTAINS(reason_of(ranking.at("local_overrun")), "Invalid write of size 4 at local memory");
  CHECK_CONTAINS(run.out, "wrong at columns=256 rows=12");
  gallery.expect(1, "cd r.json.failures/opencl-0*zeros*100* && cc repro.c -lOpenCL && ./a.out");
}

TEST_CASE("a candidate that hangs or crashes or needs CUDA costs only itself") {
  const Gallery gallery(
      {entrant("hang"), entrant("crash"), entrant("plain"),
       R"({"name": "warp", "source": "warp.cu", "kernel": "warp", "global": [32], "local": [32]})"});
  gallery.write("warp.cu", "__global__ void warp(const float* x, float* y, int columns) {}");
  gallery.expect(0, std::string(run_gallery) + "--set columns=100 --variant plain --suite smoke");
  gallery.expect(3, std::string(run_gallery) + "--set columns=100 --timeout 6 --suite smoke");
  const auto ranking = gallery.ranking();
  CHECK_CONTAINS(reason_of(ranking.at("hang")), "timed_out");
  CHECK_CONTAINS(reason_of(ranking.at("crash")), "crashed");
  CHECK_CONTAINS(reason_of(ranking.at("warp")), "unsupported: it is written for the backend cuda");
  CHECK(ranking.at("plain").rank == 1);
}

TEST_CASE("a gate repeats a problem's candidates and takes in a new one") {
  const Gallery gallery(
      {entrant("plain"),
       R"({"name": "warp", "source": "warp.cu", "kernel": "warp", "global": [32], "local": [32]})"});
  gallery.write("warp.cu", "");
  gallery.expect(0, std::string(run_gallery) + "--suite smoke && mv r.json old.json");
  gallery.slow_down("old.json");
  gallery.edit(R"("candidates": [)", R"("candidates": [)" + entrant("zeros") + ",");
  gallery.expect(3, "clgauge run --baseline old.json -o r.json");
  CHECK_CONTAINS(reason_of(gallery.ranking().at("zeros")), "wrong");
  CHECK_CONTAINS(reason_of(gallery.ranking().at("warp")), "unsupported");
}

TEST_CASE("tune keeps a candidate's setting that is right and discards one that is wrong") {
  const Gallery gallery({entrant("honest", R"("parameters": {"REPEATS": [0, 2]})")});
  const std::string selection = "--kernels m.json -d opencl --set columns=100 --suite smoke ";
  CHECK_CONTAINS(gallery.shell("clgauge tune " + selection + "-o t.json").out,
                 "wrong with its first values, and right with REPEATS=2");
  gallery.expect(0, "clgauge run " + selection + "--tuning t.json -o r.json");
  CHECK(gallery.ranking().at("honest").rank == 1);
}

TEST_CASE("a reference that fails or a check that cannot leaves the candidates without a number") {
  const Gallery gallery({entrant("plain")});
  for (const auto& [from, to, reason] : std::vector<std::array<std::string, 3>>{
           {R"("kernel": "plain")", R"("kernel": "skipped_tail")",
            "the reference kernel is wrong: it leaves y[96] unwritten"},
           {R"("kernel": "plain")", R"("kernel": "absent")", "the reference kernel is build_failed"},
           {"1e-30", "1", "zeros would pass it"},
           {R"("plain", "global": ["rows"]}])", R"("plain", "global": ["rows"], "local": [5]}])",
            "5 does not divide 12"}}) {
    gallery.edit(from, to);
    gallery.expect(4, std::string(run_gallery) + "--set columns=100 --suite smoke");
    CHECK_CONTAINS(reason_of(gallery.ranking().at("plain")), reason);
  }
}

TEST_CASE("a bad problem is refused with the place and the cause") {
  const Gallery gallery({entrant("plain"), entrant("zeros", R"("global": ["rows + 0"])")});
  for (const auto& [from, to, complaint] : std::vector<std::array<std::string, 3>>{
           {"rows * columns", "rows * colums",
            ".arguments[0].count is no expression: 'colums' names nothing here. Did you mean"},
           {"rows * columns", "rows * (columns", ".arguments[0].count is no expression"},
           {"rows * columns", "rows = columns", "has only + - * / %"},
           {"rows * columns", "1,000", "a comma belongs only"},
           {"rows * columns", "rows * columns / 7", "must be a whole number"},
           {"rows * columns", "rows * (200 - columns)", "and is -672, with columns=256, with rows=12"},
           {"rows * columns", "rows / (columns % 100)", "and is inf"},
           {"rows + 0", "rows * WG", ".candidates[1].global[0] is no expression: 'WG' names nothing"},
           {R"("rows": 12)", R"("rows": 12, "depth": [1])", ".axes.depth is in no expression"},
           {R"("rows": 12)", R"("Rows": 12)", "begins with a small letter"},
           {"[-100, 100]", "[100, -100]", "a lower and a higher number"},
           {"[-100, 100]", "[0, 1e39]", "that the array's type can hold"},
           {R"("name": "zeros")", R"("name": "plain")", ".candidates[1].name is that of another candidate"},
           {R"("reference": {)", R"("refrence": {)", "Did you mean"},
           {R"("work")", R"("kernel": "k", "work")", "belongs in each of the candidates"}}) {
    gallery.edit(from, to);
    CHECK_CONTAINS(gallery.expect(2, "clgauge list --kernels m.json").err, complaint);
  }
}

TEST_CASE(
    "a problem keeps its revision with other sizes and candidates and tolerances and loses it with other "
    "inputs") {
  const Gallery gallery({entrant("plain")});
  const auto revision = [&] { return user::read_manifest(gallery.path("m.json")).revision(); };
  const int first = revision();
  for (const auto& [from, to] :
       {std::pair{"[100, 256]", "[64]"}, {R"("name": "plain")", R"("name": "other")"}, {"1e-4", "1e-5"}}) {
    gallery.edit(from, to);
    CHECK(revision() == first);
  }
  gallery.edit("[-100, 100]", "[-1, 1]");
  CHECK(revision() != first);
}

TEST_CASE("an array that is updated in place gets each set of random integers before its launch") {
  const Sandbox sandbox;
  sandbox.write("k.cl",
                "kernel void add(global int* y, global const uchar* x) { y[get_global_id(0)] += "
                "x[get_global_id(0)] + BIAS; }");
  sandbox.write(
      "m.json",
      R"({"format": "clgauge-kernel", "version": 1, "name": "add", "axes": {"n": [37]}, "caches": "warm",
    "arguments": [{"type": "int", "count": "n", "random": [-5, 5], "expect": "reference"},
                  {"type": "uchar", "count": "n", "random": [0, 255]}],
    "reference": {"source": "k.cl", "kernel": "add", "build_options": "-DBIAS=0", "global": ["n"]},
    "source": "k.cl", "kernel": "add", "parameters": {"BIAS": 0}, "global": ["n"]})");
  sandbox.expect(0, "clgauge run --kernels m.json -d opencl --rounds 2");
  sandbox.expect(3, "clgauge run --kernels m.json -d opencl --rounds 1 --set BIAS=1");
}

TEST_CASE("generated sets stay in their range and a twin differs in a few elements") {
  const auto set = [](size_t number, size_t count) {
    std::vector<int8_t> values(count);
    user::fill_set(std::as_writable_bytes(std::span{values}), {scalar_of<int8_t>, -128, 100}, {7}, number);
    return values;
  };
  const auto differing = [&](size_t one, size_t other) {
    const auto left = set(one, 100'000);
    return std::inner_product(left.begin(), left.end(), set(other, 100'000).begin(), 0, std::plus{},
                              std::not_equal_to{});
  };
  const auto [least, most] = std::ranges::minmax(set(0, 100'000));
  CHECK((least == -128 && most == 100));
  CHECK(differing(0, 1) == doctest::Approx(100'000 / 32.0).epsilon(0.1));
  CHECK(differing(2, 3) == doctest::Approx(100'000 / 1024.0).epsilon(0.3));
  CHECK(differing(0, 2) > 99'000);
}

TEST_CASE("a ranking orders a card's candidates of both backends by their mean speed") {
  Results results{.devices = {{.id = "opencl:0", .backend = "opencl", .uuid = "a"},
                              {.id = "cuda:0", .backend = "cuda", .uuid = "a"},
                              {.id = "opencl:1", .backend = "opencl", .uuid = "b"}}};
  results.benchmarks.add({.id = "user.k",
                          .axes = {{"n"}},
                          .variants = {{.name = "cl", .role = VariantRole::candidate},
                                       {.name = "cu", .role = VariantRole::candidate},
                                       {.name = "part", .role = VariantRole::candidate},
                                       {.name = "plain", .role = VariantRole::reference_kernel}}});
  const auto add = [&](const char* device, const char* variant, const std::vector<double>& values) {
    for (int64_t n = 0; const double value : values)
      results.results.push_back({{.status = Status::ok, .rounds = {{value}}, .limit = 100},
                                 device,
                                 {"user.k", variant, {{"n", ++n}}}});
  };
  add("opencl:0", "plain", {1, 4});
  add("opencl:0", "cl", {32, 2});
  add("opencl:0", "part", {99});
  add("cuda:0", "cu", {10, 10});
  add("opencl:1", "cl", {1, 1});
  const auto rankings = rankings_of(results);
  REQUIRE(rankings.size() == 2);
  const auto& entries = rankings[0].entries;
  CHECK(mapped(entries, &Ranking::Entry::candidate) == std::vector<std::string>{"cu", "cl", "plain", "part"});
  CHECK(entries[1].rank == 2);
  CHECK(entries[1].over_reference.value_or(0) == doctest::Approx(4));
  CHECK(entries[1].over_best.value_or(0) == doctest::Approx(0.8));
  CHECK(entries[1].share_of_roofline.value_or(0) == doctest::Approx(0.08));
  CHECK(reason_of(entries[3]) == "not_run: the run leaves it out");
}

}  // namespace clgauge::test
