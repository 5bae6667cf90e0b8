#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "report/summary.hpp"
#include "support/saved_runs.hpp"

namespace clgauge::test {
namespace {

constexpr const char* hostile_name = R"(</script><b>|=1+1,"x")";

std::string reference_run() { return shell_word((source_dir() / "data/reference/standard.json").string()); }

/// A run with curves and a heat map, on a device with a hostile name.
void write_sweeps(const Sandbox& sandbox) {
  sandbox.expect(0,
                 "clgauge run string.match math.vector_add -d cpu:0 --variant reference --suite smoke "
                 "--rounds 2 --set pattern=x "
                 "--set 'n=1024..16384*4' --set patterns=1,2,4 --set bytes=1kB,2kB,3kB -o sweeps.json");
  Results results = sandbox.results("sweeps.json");
  results.devices[0].name = hostile_name;
  results.devices[0].driver = "=cmd|' /C calc'!A0";
  results.results[0].notes = {"<img src=x onerror=alert(1)> [link](http://localhost/)"};
  sandbox.write("sweeps.json", results_text(results));
}

}  // namespace

TEST_CASE("a speed-up is over the fastest verified variant and setting on the CPU") {
  Results results = h100_run_with_speed_ups();
  std::erase_if(results.results, [](const Result& result) {
    const Case& bench_case = result.bench_case;
    return bench_case.benchmark != "fft.2d" || !bench_case.has("n", 4096) ||
           (result.device != "cpu:0" && (result.device != "opencl:0" || bench_case.variant != "portable"));
  });
  Result measured = *std::ranges::find_if(
      results.results, [](const Result& result) { return result.bench_case.variant == "fftw"; });
  measured.bench_case.params["plan"] = "measure";
  measured.bench_case.params["threads"] = 3;
  results.results.push_back(measured);
  const std::map<std::string, double> speeds{
      {"portable", 4200}, {"reference", 10}, {"fftw", 20}, {"mpi", 60}};
  for (Result& result : results.results) {
    for (Round& round : result.rounds)
      round.value = result.bench_case.has("plan", "measure") ? 100 : speeds.at(result.bench_case.variant);
  }
  const auto require_speed_up = [&](const std::string& times) {
    const Sandbox sandbox;
    sandbox.write("r.json", results_text(results));
    const std::string report = sandbox.expect(0, "clgauge report r.json").out;
    const std::string summary = summary_text(results, {});
    CHECK_CONTAINS(summary, " " + times + "×");
    CHECK_CONTAINS(report.substr(report.find("Speed-up over the CPU")), " " + times + ".0×");
    for (const std::string& text : {summary, report}) {
      CHECK_CONTAINS(text, "the fastest verified result on cpu:0");
    }
  };
  require_speed_up("42");
  results.results.back().status = Status::wrong;
  require_speed_up("70");
  CHECK_CONTAINS(report_of({results}), "| fft | 70.0× cpu:0 had a failure |");
}

TEST_CASE("a hostile name stays text in every format and is no formula") {
  const Sandbox sandbox;
  write_sweeps(sandbox);
  CHECK_CONTAINS(sandbox.expect(0, "clgauge report sweeps.json").out, hostile_name);
  sandbox.expect(0, "for kind in html md csv; do clgauge report sweeps.json -o r.$kind; done");
  CHECK(sandbox.read("r.html").find("<b>") == std::string::npos);
  CHECK_CONTAINS(sandbox.read("r.md"), R"(&lt;/script&gt;&lt;b&gt;\|=1+1,"x")");
  CHECK_CONTAINS(sandbox.read("r.md"), R"(\[link\])");
  sandbox.python("commands/report.py", "check_csv", {hostile_name});
}

TEST_CASE("the same input gives the same bytes from any folder and at any time") {
  const Sandbox sandbox;
  sandbox.expect(0, "cp " + reference_run() + " copy.json; for kind in html md csv json; do clgauge report " +
                        reference_run() +
                        " -o a.$kind; TZ=Asia/Tokyo clgauge report copy.json -o b.$kind; cmp a.$kind b.$kind "
                        "|| exit 1; done");
}

TEST_CASE("a report opens on each card and on what failed and on why runs are not comparable") {
  Results rival = rival_run(1);
  change(rival, "opencl:0 fp32", speed_times(2));
  change(rival, "opencl:0 int32.add", becomes(Status::wrong));
  change(rival, "opencl:0 memory.triad", [](Result& result) { ++result.revision; });
  const std::string text = report_of({h100_run(), rival});
  CHECK(text.find("## At a glance\n\nRival (OpenCL): 1 failed: int32.add (wrong)\n\n|  | unit | NVIDIA H100 "
                  "80GB HBM3 | Rival |\n") == text.find("## "));
  const std::string opening = section_of(text, "At a glance");
  for (const char* part :
       {"### Rival\n", "| fp32 | Rival (OpenCL) | NVIDIA H100 80GB HBM3 (OpenCL) | 2.00× 8 cases |",
        "| int32 | NVIDIA H100 80GB HBM3 (OpenCL) | Rival (OpenCL) | wrong |",
        "| Rival (OpenCL) | int32.add width=4 | wrong |", "memory.triad has changed"}) {
    CHECK_CONTAINS(opening, part);
  }
  CHECK_CONTAINS(text, "measured on NVIDIA GPUs only");
}

TEST_CASE("a contest is between physical devices and never of a card against itself") {
  Results later = h100_run();
  later.run.started = "2999-01-01T00:00:00Z";
  CHECK(occurrences(report_of({h100_run(), later}), "| fastest |") == 0);
  const std::string opening = section_of(report_of({h100_run(), later, rival_run(0.5)}), "At a glance");
  CHECK(occurrences(opening, "(OpenCL) 2999-01-01T00:00:00Z | Rival (OpenCL) | 2.00×") == 14);
  CHECK(occurrences(opening, "(CUDA)") == 0);
}

TEST_CASE("a study is told apart from the same card's other run and gets no score and no summary") {
  Results study = h100_run();
  study.run.suite = "study-string";
  study.run.kind = SuiteKind::study;
  std::erase_if(study.results,
                [](const Result& result) { return result.bench_case.benchmark != "string.match"; });
  change(study, "", speed_times(2));
  const std::string alone = report_of({h100_run()});
  const std::string text = report_of({study, h100_run()});
  CHECK_CONTAINS(section_of(text, "Benchmarks"), "(OpenCL, study-string)");
  for (const char* title : {"Scores", "Speed-up"}) CHECK(section_of(text, title) == section_of(alone, title));
  CHECK(occurrences(text, "### NVIDIA") == 1);
  CHECK(occurrences(text, "not fully comparable") == 0);
}

TEST_CASE("a failure on the third driver shows wherever its case counts") {
  std::vector<Results> runs(3, h100_run_with_speed_ups());
  for (int i = 0; Results & run : runs) {
    run.run.started = "203" + std::to_string(i) + "-01-01T00:00:00Z";
    run.devices[0].driver = run.devices[1].driver = "v" + std::to_string(i++);
    change(run, "opencl:0 math.gemm portable", [](Result& result) { result.limit = 1e5; });
  }
  change(runs[1], "opencl:0 fp32", speed_times(0.9));
  change(runs[2], "opencl:0 math.gemm portable", [](Result& result) {
    if (result.bench_case.has("type", "fp32")) becomes(Status::wrong)(result);
  });
  change(runs[2], "cuda:0 math.gemm cublas", becomes(Status::crashed));
  // The runs stand in the order of their times, and another card does not hide them.
  const std::string text =
      report_of({runs[2], runs[0], runs[1], rival_run(1)}, "--format md --relative-to Rival");
  const std::string drivers = section_of(text, "Across drivers");
  for (const char* part : {"| category | v0, 2030-01-01 | v1, 2031-01-01 | v2, 2032-01-01 |",
                           "| fp32 | +0.0% | -10.0% | +0.0% |", "| math | +0.0% | +0.0% | wrong |",
                           "(OpenCL) with driver v2, a case of math failed."}) {
    CHECK_CONTAINS(drivers, part);
  }
  for (const char* title : {"Speed-up", "Relative to"})
    CHECK_CONTAINS(section_of(text, title), "| math | wrong |");
  CHECK_CONTAINS(section_of(text, "Scores"), "| · math | withheld |");
  CHECK_CONTAINS(section_of(text, "Share of"), "| math.gemm type=fp32 n=4096 | wrong |");
  CHECK_CONTAINS(section_of(text, "Roofline"), "v2 | math.gemm type=fp32 n=4096 |  |  | wrong |");
  const std::string stacks = section_of(text, "OpenCL, CUDA");
  for (const char* part : {"| math | wrong on OpenCL |", "That leaves out math",
                           "| math.gemm type=fp32 n=4096 | cuBLAS (CUDA) |  | crashed | wrong in portable |",
                           "| math.gemm type=fp32 n=4096 | CLBlast (OpenCL) | TFLOP/s | 30.90 ±"}) {
    CHECK_CONTAINS(stacks, part);
  }
  CHECK(section_of(report_of({runs[0]}), "Across drivers").empty());
}

TEST_CASE("a roof that failed is not replaced by a lower one") {
  Results run = rival_run(1);
  change(run, "opencl:0 memory.read", becomes(Status::wrong));
  CHECK(section_of(report_of({run}), "Roofline") ==
        "\n## Roofline\n\nRival (OpenCL) has no roofline, because memory.read failed.\n");
}

TEST_CASE("the scores of a quick run and of a standard one are never in one table") {
  const std::string text = report_of({load_results(released_run_file("quick")), rival_run(1)});
  const std::string scores = section_of(text, "Scores");
  CHECK(occurrences(scores, "| score |") == 2);
  CHECK_CONTAINS(scores, "| score | Rival (OpenCL) |\n");
  CHECK_CONTAINS(section_of(text, "At a glance"), "scores, quick scale: ");
}

TEST_CASE("a report of thirty nightly runs is narrow and says what to use") {
  std::vector<Results> runs(30, rival_run(1));
  for (int day = 10; Results & run : runs) {
    run.run.started = "2030-01-01T00:00:" + std::to_string(day++) + "Z";
    std::erase_if(run.results, [](const Result& result) { return result.bench_case.category() != "fp32"; });
  }
  const std::string text = report_of(runs, "");
  for (const auto& line : split(text, '\n')) REQUIRE_MESSAGE(display_width(line) <= 160, line);
  CHECK(occurrences(text, "fp32 FMA") == 1 + 3);
  CHECK(occurrences(text, "66.52") == 30);
  CHECK_CONTAINS(text, "history`");
}

TEST_CASE("a report of a bad file or to a bad name is refused and overwrites nothing") {
  const Sandbox sandbox;
  sandbox.write("r.html", "kept");
  sandbox.write("cut.json", "{");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report " + reference_run() + " cut.json -o r.html").err,
                 "cut.json");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report " + reference_run() + " -o r.pdf").err,
                 ".html, .md, .csv, .json or .prom");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report " + reference_run() + " -o absent/r.md").err, "absent");
  CHECK_CONTAINS(sandbox.expect(2, "cp " + reference_run() + " r.csv; clgauge report r.csv -o r.csv").err,
                 "would overwrite");
  CHECK(sandbox.read("r.html") == "kept");
}

TEST_CASE("a study runs in stages from the best setting so far and names the best") {
  const Sandbox sandbox;
  sandbox.write("study.json",
                R"({"format": "clgauge-suite", "version": 1, "rounds": 2, "sample_seconds": 0, "cases": [
    {"benchmarks": "string.match", "variants": "portable", "set": {"bytes": "1MB", "patterns": 1, "group_size": [1, 8, 65536]}},
    {"benchmarks": "string.match", "variants": "portable", "set": {"bytes": "1MB", "patterns": 1, "group_size": "best", "groups": [2, 128]}},
    {"benchmarks": "string.stream", "variants": "portable", "set": {"bytes": "1MB", "group_size": "best", "groups": "best"}}]})");
  const Finished finished = sandbox.expect(0, "clgauge run --suite study.json -d opencl -o r.json");
  CHECK_CONTAINS(finished.out, "searching 1MB in device memory is fastest with work-groups of ");
  sandbox.validate();
  const auto results = sandbox.results().results;
  // The second stage's groups=128 was a part of the first.
  REQUIRE(results.size() == 5);
  const auto fastest = [&](ptrdiff_t among) {
    return std::ranges::max(std::span{results}.first(among), {}, &Result::speed).bench_case.params;
  };
  CHECK(results[3].bench_case.params.at("group_size") == fastest(3).at("group_size"));
  CHECK(results[4].bench_case.params.at("groups") == fastest(4).at("groups"));
  CHECK(results[4].rerun.find("best") == std::string::npos);
}

TEST_CASE("the three other studies end with their answers") {
  const Sandbox sandbox;
  const std::map<std::string, std::string> answers{
      {"study-fft --set n=16,32 --variant portable,fftw", "as fast as FFTW on one thread, for a "},
      {"study-montecarlo --set samples=1e4,1e5", "radius 1, 19 times in 20, take 4.1"},
      {"study-vector-add --set 'n=16..256*4'", "with transfers, does not win"}};
  for (const auto& [arguments, answer] : answers) {
    CHECK_CONTAINS(sandbox.expect(0, "clgauge run --rounds 1 -o r.json --suite " + arguments).out, answer);
  }
}

}  // namespace clgauge::test
