// What `report` reads, which devices it shows, and the formats that it writes.

#include "support/saved_runs.hpp"

namespace clgauge::test {
namespace {

/// h100.json is the released file, and rival.json a card of twice its speed.
struct TwoCards : Sandbox {
  TwoCards() {
    fs::copy_file(released_run_file(), path("h100.json"));
    write("rival.json", results_text(rival_run(2)));
  }
  std::string report(const std::string& options, int code = 0) const {
    const Finished finished = expect(code, "clgauge report h100.json rival.json " + options);
    return code == 0 ? finished.out : finished.err;
  }
};

}  // namespace

TEST_CASE("a report reads a folder's files once each and names the cause for a compressed file") {
  const TwoCards sandbox;
  sandbox.expect(
      0,
      "mkdir -p runs/new empty && cp h100.json runs && cp rival.json runs/new && echo x > runs/._h100.json");
  CHECK(sandbox.expect(0, "clgauge report runs runs/h100.json").out == sandbox.report(""));
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report empty").err, "no .json file in empty");
  for (const std::string packer : {"gzip", "xz"}) {
    CHECK_CONTAINS(sandbox.expect(2, packer + " < h100.json > packed; clgauge report packed").err,
                   "packed is compressed with " + packer);
  }
}

TEST_CASE("-d chooses devices and changes none of their figures") {
  const TwoCards sandbox;
  sandbox.report("-o all.json");
  sandbox.report("-d cuda -d rival -o some.json");
  sandbox.python("commands/report_options.py", "check_chosen_devices");
  CHECK_CONTAINS(sandbox.report("-d Rivel", 2), "Did you mean Rival?");
  CHECK_CONTAINS(sandbox.report("-d 0", 2), "no device of these files matches '0'");
}

TEST_CASE("--relative-to gives speeds as multiples of one device's and refuses a name that fits several") {
  const TwoCards sandbox;
  const std::string report = sandbox.report("--relative-to H100 --format md --title 'A <b>review'");
  CHECK(report.starts_with("# A &lt;b&gt;review\n"));
  const std::string relative = section_of(report, "Relative to NVIDIA H100 80GB HBM3 (OpenCL)");
  CHECK_CONTAINS(relative, "| crypto | 1.00× | 1.00× | 0.012× | 2.00× |");
  CHECK_CONTAINS(report, "| fp32 FMA | 133 TFLOP/s 2.00×");
  const size_t latency = report.find("| kind=queued");
  CHECK_CONTAINS(report.substr(latency, report.find('\n', latency) - latency), " 2.00× ");
  CHECK_CONTAINS(sandbox.report("--relative-to D"), "Relative to Rival (OpenCL)");
  CHECK_CONTAINS(sandbox.report("--relative-to opencl:0", 2), "several devices match 'opencl:0'");
  CHECK_CONTAINS(sandbox.report("--relative-to Arc", 2), "D  Rival (OpenCL)");
}

TEST_CASE("JSON and CSV carry the scores and the case's name and telemetry and the device's identity") {
  const TwoCards sandbox;
  Results rival = rival_run(2);
  rival.run.tags = {{"commit", "4f2a"}};
  change(rival, "opencl:0 math.gemm portable", [](Result& result) {
    for (double watts = 100; Round & round : result.rounds) round.telemetry["power_watts"] = watts++;
  });
  sandbox.write("rival.json", results_text(rival));
  sandbox.report("--relative-to A -o r.csv");
  sandbox.report("--relative-to A --format json > r.json");
  sandbox.python("commands/report_options.py", "check_json_and_csv");
}

TEST_CASE(
    "for github-benchmark bigger is better in every entry and a name outlasts the driver and a failure is "
    "0") {
  const TwoCards sandbox;
  Results slower = rival_run(1, "Renamed by its new driver");
  slower.devices[0].driver = "999.1";
  change(slower, "opencl:0 crypto.sha1", becomes(Status::wrong));
  sandbox.write("slower.json", results_text(slower));
  sandbox.expect(
      0, "for run in rival slower; do clgauge report $run.json --format github-benchmark -o $run.out; done");
  sandbox.python("commands/report_options.py", "check_github_benchmark");
  CHECK_CONTAINS(sandbox.report("--format github-benchmark", 2), "Give one run");
}

TEST_CASE("-o FOLDER/ writes Markdown with its charts and -o FILE.md writes one file") {
  const TwoCards sandbox;
  sandbox.write("rival.json", results_text(rival_run(2, "<Rival> & \x1b")));
  sandbox.report("-o one.md");
  sandbox.report("-o review/");
  sandbox.python("commands/report_options.py", "check_markdown_and_charts");
  CHECK_CONTAINS(sandbox.report("-o review/ --format csv", 2), "Markdown with charts");
}

TEST_CASE("a report overwrites no results and writes no chart if one would destroy an input") {
  const TwoCards sandbox;
  const std::string rival = sandbox.read("rival.json");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report h100.json -o rival.json").err,
                 "would overwrite the results");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report . -o rival.json").err, "would overwrite the results");
  sandbox.expect(0, "mkdir review && ln -s ../rival.json review/report-scores-standard-suite.svg");
  CHECK_CONTAINS(sandbox.report("-o review/", 2), "would overwrite review/report-scores");
  CHECK(sandbox.expect(0, "ls review | wc -l").out == "1\n");
  CHECK(sandbox.read("rival.json") == rival);
  sandbox.report("-o report.json");
  sandbox.report("-o report.json");
  CHECK_CONTAINS(sandbox.report("--format yaml", 2), "json, github-benchmark or prometheus");
}

}  // namespace clgauge::test
