#include <algorithm>
#include <csignal>
#include <thread>

#include "results/results_file.hpp"
#include "runner/results_writer.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

size_t finished_rounds(const Results& results) {
  size_t rounds = 0;
  for (const Result& result : results.results) rounds += result.rounds.size();
  return rounds;
}

/// Starts two rounds of three cases, of which the last hangs in the first round, and sends the signal then.
Finished stop_midway(Sandbox& sandbox, int signal, const std::string& options = "") {
  sandbox.inject("hang_running", "vector_add");
  const auto process = sandbox.start("exec " + run_three("--rounds 2 --seed 1 " + options));
  REQUIRE(eventually([&] { return fs::exists(sandbox.path("struck")); }));
  kill(process->id(), signal);
  Finished finished = sandbox.finish(*process);
  CHECK(eventually([&] { return sandbox.survivors() == 0; }));
  sandbox.heal();
  return finished;
}

}  // namespace

TEST_CASE("after Ctrl-C or SIGTERM or kill -9 what finished can be read and --resume does the rest") {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    Sandbox sandbox;
    CHECK(stop_midway(sandbox, signal).code == (signal == SIGKILL ? 128 + SIGKILL : 4));
    sandbox.validate();
    const Results stopped = sandbox.results();
    CHECK_FALSE(stopped.complete);
    REQUIRE(finished_rounds(stopped) == 2);

    sandbox.expect(0, signal == SIGINT ? run_three("--rounds 2 --resume") : "clgauge run --resume -o r.json");
    const Results resumed = sandbox.results();
    CHECK(resumed.complete);
    CHECK(finished_rounds(resumed) == 6);
    CHECK(result_of(resumed, "memory.copy").rounds.at(0).seconds ==
          result_of(stopped, "memory.copy").rounds.at(0).seconds);
    CHECK_FALSE(fs::exists(sandbox.path("r.json.journal")));
    CHECK(fs::is_empty(sandbox.environment.at("TMPDIR")));
  }
}

TEST_CASE("--resume refuses to mix two runs or two drivers in one file") {
  Sandbox sandbox;
  stop_midway(sandbox, SIGTERM);
  const std::string before = sandbox.read("r.json");
  for (const char* other :
       {"--seed 2", "--suite quick", "--rounds 3", "memory.copy", "-d cpu", "--set bytes=4096"}) {
    CHECK_CONTAINS(sandbox.expect(2, std::string("clgauge run --resume -o r.json ") + other).err,
                   "was started with other");
  }
  sandbox.inject("new_driver");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --resume -o r.json").err, "999.1");
  CHECK(sandbox.read("r.json") == before);
}

TEST_CASE("--resume refuses a kernel or an include that has changed and goes on once it is restored") {
  Sandbox sandbox;
  sandbox.edit_kernel("memory/stream.cl", "\n", "\n#include \"extra.h\"\n");
  sandbox.write("kernels/extra.h", "");
  stop_midway(sandbox, SIGTERM, "--kernel-dir kernels");
  const std::string before = sandbox.read("r.json");
  for (const char* change : {"echo '// new' >> kernels/memory/stream.cl", "echo '// new' >> kernels/extra.h",
                             "rm kernels/extra.h"}) {
    sandbox.expect(0, std::string("cp -r kernels kept && ") + change);
    CHECK(sandbox.expect(2, "clgauge run --resume -o r.json").err.starts_with("clgauge: --resume: "));
    CHECK(sandbox.read("r.json") == before);
    sandbox.expect(0, "rm -r kernels && mv kept kernels");
  }
  sandbox.expect(0, "clgauge run --resume -o r.json");
}

TEST_CASE("a kernel that is edited between two rounds stops the run") {
  Sandbox sandbox;
  sandbox.edit_kernel("memory/stream.cl", "//", "// First.");
  sandbox.expect(0, run_three("--kernel-dir kernels"));
  sandbox.inject("hang_running", "vector_add");
  sandbox.environment["FAULT_ONCE"] = "yes";
  const auto process =
      sandbox.start("exec " + run_three("--rounds 2 --seed 1 --timeout 10 --kernel-dir kernels"));
  REQUIRE(eventually([&] { return fs::exists(sandbox.path("struck")); }));
  sandbox.edit_kernel("memory/stream.cl", "//", "// Second.");
  CHECK_CONTAINS(sandbox.finish(*process).err, "memory/stream.cl or a file that it includes has changed");
  CHECK(finished_rounds(sandbox.results()) == 2);
  CHECK_FALSE(sandbox.results().complete);
}

TEST_CASE("an input that is edited during a run stops it and blames no driver") {
  Sandbox sandbox;
  sandbox.write("in.txt", "the first text");
  sandbox.inject("slow");  // So that the rounds outlast the edit.
  const auto process =
      sandbox.start("exec clgauge run string.match -d opencl --input in.txt --rounds 1000 -o r.json");
  REQUIRE(eventually([&] { return fs::exists(sandbox.path("r.json")); }));
  sandbox.write("in.txt", "another text");
  const Finished finished = sandbox.finish(*process);
  CHECK(finished.code == 4);
  CHECK_CONTAINS(finished.err, "in.txt has changed since the run began. Restore it");
  CHECK_FALSE(fs::exists(sandbox.path("r.json.failures")));
}

TEST_CASE("a round during which the run was suspended for longer than --timeout is measured again") {
  Sandbox sandbox;
  sandbox.expect(0, run_three());
  // The first attempt never answers, as if its worker were stopped too.
  sandbox.inject("hang_running", "vector_add");
  sandbox.environment["FAULT_ONCE"] = "yes";
  const auto process = sandbox.start("exec " + run_three("--timeout 4"));
  REQUIRE(eventually([&] { return fs::exists(sandbox.path("struck")); }));
  kill(process->id(), SIGSTOP);
  std::this_thread::sleep_for(Seconds{5});
  kill(process->id(), SIGCONT);
  const Finished finished = sandbox.finish(*process);
  CHECK(finished.code == 0);
  CHECK_CONTAINS(finished.err, "is measured again");
  require_all_ok(sandbox.results());
  CHECK(finished_rounds(sandbox.results()) == 3);
  CHECK_FALSE(fs::exists(sandbox.path("r.json.failures")));
}

TEST_CASE("the journal adds to its own file only and a line that was cut short is left out") {
  const Sandbox sandbox;
  Results results{
      .run = {.started = "today"}, .devices = {{.id = "cpu:0"}}, .results = std::vector<Result>(2)};
  for (Result& result : results.results) result.device = "cpu:0";
  results.results[1].bench_case.benchmark = "other";
  sandbox.write("r.json", results_text(results));
  for (Result& result : results.results) result.add({.status = Status::ok, .rounds = {{.value = 5}}});
  const std::string entries =
      journal::entry(results.results[0]) + journal::entry(results.results[1]).substr(0, 50);

  sandbox.write("r.json.journal", journal::heading(results) + entries);
  CHECK(sandbox.results().results.at(0).value() == 5);
  CHECK(sandbox.results().results.at(1).status == Status::not_run);
  Results overtaken = results;
  overtaken.results[0].add({.status = Status::wrong});
  sandbox.write("later.json", results_text(overtaken));
  sandbox.write("later.json.journal", journal::heading(results) + entries);
  CHECK(sandbox.results("later.json").results.at(0).status == Status::wrong);
  results.run.started = "another day";
  sandbox.write("r.json.journal", journal::heading(results) + entries);
  CHECK(finished_rounds(sandbox.results()) == 0);
}

TEST_CASE("each recorded result can be read at once") {
  const Sandbox sandbox;
  Results results{.devices = {{.id = "cpu:0"}}, .results = std::vector<Result>(1)};
  Result& result = results.results[0];
  result.device = "cpu:0";
  Listener nobody;
  ResultsWriter writer(sandbox.path("r.json"), results, built_in(), nobody);
  for (size_t rounds = 1; rounds <= 20; ++rounds) {
    result.add({.status = Status::ok, .rounds = {{.value = 1}}});
    writer.save(result, {});
    CHECK(finished_rounds(sandbox.results()) == rounds);
  }
}

TEST_CASE("an unwritable output is refused before the run") {
  const Sandbox sandbox;
  sandbox.expect(0, "mkfifo pipe && mkdir folder");
  for (const char* output : {"missing/r.json", "folder", "folder/", "pipe", "/proc/r.json", "''"}) {
    const Finished finished = sandbox.expect(2, std::string("clgauge run -o ") + output);
    CHECK(finished.err.starts_with("clgauge: cannot write"));
  }
}

TEST_CASE("a disk that fills up is reported and leaves a whole file") {
  const Sandbox sandbox;
  // A limit on file size fails a write just as a full disk does. The empty results fit; the rounds do not.
  const Finished finished = sandbox.expect(4,
                                           "set -o pipefail; (ulimit -f 5; clgauge run memory.write -d cpu "
                                           "--suite smoke --rounds 30 -o r.json 2>&1) | cat");
  CHECK_CONTAINS(finished.out, "cannot write r.json: File too large");
  CHECK_CONTAINS(finished.out, "B/s");
  CHECK_FALSE(sandbox.results().complete);
  CHECK(sandbox.expect(0, "ls -A").out.find(".clgauge") == std::string::npos);
}

TEST_CASE("a closed pipe does not cost the results and a link to the output stays a link") {
  const Sandbox sandbox;
  sandbox.write("real.json", "");
  sandbox.expect(0, "ln -s real.json r.json; " + run_three() + " 2>&1 | true");
  CHECK(fs::is_symlink(sandbox.path("r.json")));
  CHECK(sandbox.results("real.json").complete);
}

}  // namespace clgauge::test
