// The summary of each physical device, and what fits a terminal.

#include "analysis/run_set.hpp"
#include "report/formats.hpp"
#include "report/writers.hpp"
#include "support/saved_runs.hpp"

namespace clgauge::test {
namespace {

size_t widest_line(const std::string& text) {
  size_t widest = 0;
  for (const auto& line : split(text, '\n')) widest = std::max(widest, display_width(line));
  return widest;
}

/// The line that begins with these words, with single spaces.
std::string line_of(const std::string& text, const std::string& start) {
  for (const auto& line : split(text, '\n')) {
    auto words = split(line, ' ');
    std::erase(words, "");
    if (join(words, " ").starts_with(start)) return join(words, " ");
  }
  return "";
}

/// Each card has both backends, and the last one's GEMM is wrong on CUDA.
Results node_of(int cards) {
  const Results one = h100_run();
  Results node = one;
  for (int card = 1; card < cards; ++card) {
    for (DeviceInfo device : {one.devices[0], one.devices[1]}) {
      const std::string first = std::exchange(device.id, device.backend + ":" + std::to_string(card));
      device.uuid = device.pci = std::to_string(card);
      node.devices.insert(node.devices.end() - 1, device);
      for (const Result& result : one.results) {
        if (result.device == first) node.results.emplace_back(result).device = device.id;
      }
    }
  }
  change(node, "cuda:" + std::to_string(cards - 1) + " math.gemm portable", becomes(Status::wrong));
  return node;
}

}  // namespace

TEST_CASE("a run ends with each physical device's figures and shares and work per joule and scores") {
  Results run = h100_run();
  change(run, "opencl:0 fp32.fma", [](Result& result) {
    result.rounds = {{.value = 60000, .sustained = Sustained{59000, 150e9}}};
    result.limit = 80000;
  });
  change(run, "cuda:0 math.gemm cublas", [](Result& result) {
    for (Round& round : result.rounds) round.throttled_by = {"power cap"};
  });
  const std::string summary = run_text(run, {}, true);
  CHECK(run_text(run, {}, false).ends_with(summary));
  CHECK(occurrences(summary, "NVIDIA H100 80GB HBM3") == 1);
  CHECK(occurrences(summary, "Xeon") == 1);
  CHECK_CONTAINS(summary, "opencl:0 and cuda:0, driver 580.178.04, 2026-12-27, standard");
  CHECK(line_of(summary, "fp32 FMA") == "fp32 FMA 60.0 TFLOP/s 75% of limit OpenCL, 150.0 GFLOP/J");
  CHECK(line_of(summary, "matrix fp16") == "matrix fp16 788 TFLOP/s ±0.2% cuBLAS, throttled");
  CHECK(line_of(summary, "scores: overall 22.9").ends_with("throughput 13.9*, compute 17.2; *partial"));
  for (const std::string figure :
       {"fp64 FMA 33.3 TFLOP/s", "memory bandwidth 3.16 TB/s", "GEMM fp32 52.0 TFLOP/s", "host to device 53.",
        "device to host 5", "scores: overall 998, memory 1000,"}) {
    CHECK_MESSAGE(!line_of(summary, figure).empty(), figure << " in\n" << summary);
  }
}

TEST_CASE("the summary fits 24 lines of 80 columns and shows a failure however many cards there are") {
  for (const int cards : {1, 2, 8, 24}) {
    const std::string summary = run_text(node_of(cards), {}, true);
    INFO(summary);
    CHECK(occurrences(summary, "\n") <= 20);
    CHECK(widest_line(summary) <= 80);
    if (cards == 1) {
      CHECK(line_of(summary, "GEMM fp32") == "GEMM fp32 wrong CUDA");
      CHECK_CONTAINS(summary, "2 failed: math.gemm (wrong)");
    } else {
      CHECK(line_of(summary, "opencl:0").starts_with("opencl:0 66.5 33.3 52.0 788 3.16"));
      CHECK(line_of(summary, "opencl:" + std::to_string(cards - 1) + " ").ends_with(" 2 failed"));
    }
  }
}

TEST_CASE("a report of shipped cards needs no file and opens with one screen that has a column for each") {
  const Sandbox sandbox;
  auto lines = split(sandbox.expect(0, "clgauge report --with h100 --with h200").out, '\n');
  lines.resize(24);
  const std::string screen = join(lines, "\n");
  CHECK(line_of(screen, "unit") == "unit H100 80GB HBM3 H200");
  CHECK(line_of(screen, "memory bandwidth") == "memory bandwidth TB/s 3.14 4.46 1.42×");
  CHECK(line_of(screen, "matrix fp16") == "matrix fp16 tensor cores TFLOP/s 725 722 1.00×");
  CHECK(line_of(screen, "matrix score") == "matrix score 1031 1036 1.00×");
  CHECK(line_of(screen, "8B model") == "8B model, q4 token/s 429 501 1.17×");
  CHECK(widest_line(screen) <= 80);
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report").err, "needs a results file");
}

TEST_CASE("a summary says whether a card is normal for its model") {
  Results run = h100_run();
  CHECK_CONTAINS(run_text(run, {}, true), "Normal for this model: 5 figures within 10%");
  change(run, "opencl:0 memory.read", speed_times(0.8));
  change(run, "opencl:0 transfer", speed_times(0.5));
  CHECK(line_of(run_text(run, {}, true), "Not normal") ==
        "Not normal for this model: memory bandwidth is 81% of the usual");
  CHECK(occurrences(run_text(rival_run(1), {}, true), "for this model") == 0);
}

TEST_CASE("a stopped run counts the cases that it did not reach and does not list them") {
  Results run = rival_run(1);
  change(run, "opencl:0 fp", becomes(Status::not_run));
  for (Result& result : run.results) result.message.clear();
  const std::string text = run_text(run, {}, false);
  CHECK(occurrences(text, "not_run") == 0);
  CHECK_CONTAINS(
      text, counted(std::ranges::count(run.results, Status::not_run, &Result::status), "case") + " not run");
}

TEST_CASE("units are scaled as people print them") {
  CHECK(scaled_text(722'400, "GFLOP/s", headline_digits) == "722 TFLOP/s");
  CHECK(scaled_text(1'921'064, "GFLOP/s") == "1,921 TFLOP/s");
  CHECK(scaled_text(3141.6, "GB/s") == "3.142 TB/s");
  CHECK(scaled_text(999.6, "GB/s", headline_digits) == "1.00 TB/s");
  CHECK(scaled_text(0.25, "Ghash/s") == "250.0 Mhash/s");
  CHECK(scaled_text(1200, "ns") == "1,200 ns");
  CHECK(scaled_text(0.05, "us") == "50.00 ns");
  CHECK(scaled_text(25'000, "ms") == "25.00 s");
  CHECK(scaled_text(0, "GB/s") == "0.000 GB/s");
}

TEST_CASE("two runs of a card on one day are told apart by their times") {
  std::vector<Results> runs(2, rival_run(1));
  runs[0].run.started = "2030-01-01T08:00:00Z";
  runs[1].run.started = "2030-01-01T09:00:00Z";
  const std::string opening = section_of(report_of(runs), "At a glance");
  for (const Results& run : runs) CHECK_CONTAINS(opening, run.run.started + ", standard");
}

TEST_CASE("a headline figure of a sweep is not the one that a cache served") {
  Results run = rival_run(1);
  Result read = result_of(run, "memory.read");
  run.results.clear();
  for (const auto& [mebibytes, value] : {std::pair{1, 9000.0}, {64, 2000.0}, {8, 5000.0}}) {
    read.bench_case.params["bytes"] = mebibytes << 20;
    read.rounds = {{.value = value}};
    run.results.push_back(read);
  }
  CHECK(line_of(run_text(run, {}, true), "memory bandwidth") ==
        "memory bandwidth 2.00 TB/s 60% of limit bytes=64MiB");
}

TEST_CASE("the tables of a run and of a report fit the terminal and keep every figure") {
  const Results run = h100_run();
  RunSet run_set;
  for (const Results& each : {run, rival_run(2), rival_run(3, "Third")}) run_set.add(each, {});
  run_set.finish();
  const auto write = writer_named<RunSet>("text");
  for (const size_t columns : {80, 100}) {
    CHECK(widest_line(run_text(run, {.columns = columns}, false)) <= columns);
    const std::string report = write(run_set, {{.columns = columns}});
    CHECK(widest_line(report) <= columns);
    for (const char* part : {"±", "×"})
      CHECK(occurrences(report, part) == occurrences(write(run_set, {}), part));
  }
}

TEST_CASE("text wraps at spaces and within a long word and never within a character") {
  using Lines = std::vector<std::string>;
  CHECK(wrapped("one two three", 7) == Lines{"one two", "three"});
  CHECK(wrapped("×××××", 2) == Lines{"××", "××", "×"});
  CHECK(wrapped("", 5) == Lines{""});
}

TEST_CASE("--quiet prints only warnings and the summary and where the results are") {
  const Sandbox sandbox;
  const Finished finished = sandbox.expect(
      0, "clgauge run math.vector_add -d cpu:0 --suite quick --rounds 2 --set n=16,384 --quiet -o r.json");
  CHECK(finished.out == run_text(sandbox.results(), {}, true));
  CHECK_CONTAINS(line_of(finished.out, "math.vector_add"), "B/s");
  auto lines = split(finished.err, '\n');
  std::erase(lines, "");
  // A busy host adds a warning of its own.
  REQUIRE(lines.size() >= 2);
  CHECK(occurrences(finished.err, "warning: ") == lines.size() - 1);
  CHECK(lines.back().ends_with("Results are in r.json"));
}

TEST_CASE("a run's label and tags are saved and survive --resume and name it in reports") {
  const Sandbox sandbox;
  const std::string run = "clgauge run memory.write -d cpu:0 --suite smoke ";
  CHECK_CONTAINS(
      sandbox.expect(0, run + "--label 'new <driver>' --tag commit=4f2a --tag a=b=c -o r.json").out,
      "(new <driver>)");
  sandbox.validate();
  Results stopped = sandbox.results();
  stopped.complete = false;
  change(stopped, "", becomes(Status::not_run));
  sandbox.write("r.json", results_text(stopped));
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --resume -o r.json --label other").err, "--label");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --resume -o r.json --tag commit=0").err, "--tag");
  sandbox.expect(0, "clgauge run --resume -o r.json");
  const Results resumed = sandbox.results();
  CHECK(resumed.complete);
  CHECK(resumed.run.label == "new <driver>");
  CHECK(resumed.run.tags == std::map<std::string, std::string>{{"a", "b=c"}, {"commit", "4f2a"}});

  const std::string report =
      sandbox.expect(0, run + "--label old -o old.json >&2; clgauge report r.json old.json").out;
  for (const char* part : {"(C, new <driver>)", "(C, old)", "a=b=c, commit=4f2a"})
    CHECK_CONTAINS(report, part);
  CHECK(occurrences(sandbox.expect(0, "clgauge report r.json old.json -d old").out, "new <driver>") == 0);
  for (const char* tags : {"--tag commit", "--tag a=1 --tag a=2"}) {
    CHECK_CONTAINS(sandbox.expect(2, run + tags).err, "--tag");
  }
}

}  // namespace clgauge::test
