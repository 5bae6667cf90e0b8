#include "analysis/scores.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "report/review/sections.hpp"
#include "results/results_file.hpp"
#include "runner/campaign.hpp"
#include "runner/plan/plan.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// Every case of a suite on one device, each with the value 100.
Results flat_run(const std::string& backend = "opencl", const std::string& suite = "standard") {
  Results results{.complete = true, .run = {.suite = suite, .kind = load_suite(suite).kind}};
  enlist(built_in(), results, {.id = "d", .backend = backend, .name = "Card"},
         plan_cases(built_in(), load_suite(suite), {}), 1);
  for (Result& result : results.results) {
    result.status = Status::ok;
    result.rounds = {{.value = 100}};
  }
  return results;
}

/// The same on a CPU, whose scores may rest on any number of cases.
Results cpu_run() {
  Results results = flat_run();
  results.devices[0].type = "cpu";
  return results;
}

Scores scores_after(const std::function<void(Result&)>& change, Results results = flat_run(),
                    const Results& reference = flat_run()) {
  std::ranges::for_each(results.results, change);
  return score(RunSet(results).device_runs().at(0), RunSet(reference));
}

void speed_up(Result& result, double factor) {
  result.rounds[0].value *= result.higher_is_better ? factor : 1 / factor;
}
auto near_score(double value) { return doctest::Approx(value); }
double of(const std::map<std::string, Score>& scores, const std::string& name) {
  return scores.at(name).value.value_or(-1);
}

}  // namespace

TEST_CASE("the reference scores 1000 and twice its speed scores 2000 in times as in rates") {
  const Scores doubled = scores_after([](Result& result) { speed_up(result, 2); });
  CHECK(doubled.of_fields.size() == 22);
  for (const auto& [name, score] : doubled.of_fields) CHECK(score.value.value_or(0) == near_score(2000));
  for (const char* name : {"overall", "memory", "throughput", "compute"}) {
    CHECK(of(doubled.summaries, name) == near_score(2000));
  }

  for (const char* suite : {"standard", "quick"}) {
    const RunSet reference(load_results(source_dir() / "data/reference" / (suite + std::string(".json"))));
    CHECK(of(score(reference.device_runs().at(0), reference).summaries, "overall") == near_score(1000));
  }
}

TEST_CASE("a run scores 1000 against the reference made from it and a flawed run makes none") {
  const Sandbox sandbox;
  const std::string script = "python3 " + shell_word((source_dir() / "scripts/reference.py").string());
  const Results run = load_results(source_dir() / "reports/h100.json");
  sandbox.write("run.json", results_text(run));
  sandbox.expect(0, script + " run.json > reference.json");
  const RunSet reference(sandbox.results("reference.json"));
  const RunSet whole(run);
  const Score overall = score(whole.device_runs().at(0), reference).summaries.at("overall");
  CHECK(overall.value.value_or(0) == near_score(1000));
  CHECK(overall.cases == overall.reference_cases);

  const auto refusal_after = [&](const std::function<void(Results&)>& change) {
    Results flawed = run;
    change(flawed);
    sandbox.write("flawed.json", results_text(flawed));
    return sandbox.expect(1, script + " flawed.json").err;
  };
  CHECK_CONTAINS(refusal_after([](Results& results) { results.complete = false; }), "not complete");
  CHECK_CONTAINS(refusal_after([](Results& results) { results.run.tuning = "t.json"; }), "--tuning");
  CHECK_CONTAINS(refusal_after([](Results& results) { results.results[0].status = Status::wrong; }),
                 "is wrong");
  for (const char* other : {"[]", R"({"format": "clgauge-suite"})"}) {
    sandbox.write("other.json", other);
    CHECK_CONTAINS(sandbox.expect(1, script + " other.json").err, "not a results file");
  }
}

TEST_CASE("marks for new categories give them scores of their own and change no other score") {
  const Sandbox sandbox;
  const Results old = load_results(source_dir() / "reports/h100.json");
  Results run = flat_run();
  run.devices[0] = old.devices.at(0);
  for (Result& result : run.results) {
    result.device = run.devices[0].id;
    result.rounds[0].seconds = {1};
    if (result.bench_case.variant == "intrinsic") speed_up(result, 10);
  }
  Results before = old;
  std::erase_if(before.results, [](const Result& result) {
    return std::set<std::string>{"irregular", "physics", "matrix", "ai", "int8"}.contains(
        result.bench_case.category());
  });
  sandbox.write("before.json", results_text(before));
  sandbox.write("run.json", results_text(run));
  const std::string script = "python3 " + shell_word((source_dir() / "scripts/reference.py").string());
  sandbox.expect(0,
                 script + " before.json > old.json && " + script + " run.json --add-to old.json > new.json");

  const RunSet run_set(run);
  const Scores with_old = score(run_set.device_runs().at(0), RunSet(sandbox.results("old.json")));
  const Scores with_new = score(run_set.device_runs().at(0), RunSet(sandbox.results("new.json")));
  for (const auto& [field, cases] :
       std::map<std::string, size_t>{{"irregular", 5}, {"physics", 2}, {"matrix", 6}, {"ai", 7}}) {
    CHECK_FALSE(with_old.of_fields.contains(field));
    CHECK(of(with_new.of_fields, field) == near_score(1000));
    CHECK(with_new.of_fields.at(field).reference_cases == cases);
  }
  for (const auto& [field, its] : with_old.of_fields) CHECK(with_new.of_fields.at(field).value == its.value);
  CHECK(of(with_new.summaries, "overall") == near_score(of(with_old.summaries, "overall")));
  CHECK(of(with_old.summaries, "overall") > 0);
  const std::string refusal = sandbox.expect(1, script + " run.json --add-to new.json").err;
  CHECK(refusal.starts_with("the run has no case of a new category"));
}

TEST_CASE("the matrix score takes the faster verified variant and an unproven failure does not withhold it") {
  const auto with_intrinsic = [](double factor, Status status, bool unproven = false) {
    return scores_after([=](Result& result) {
      if (result.bench_case.variant != "intrinsic") return;
      speed_up(result, factor);
      result.status = status;
      result.unproven = unproven;
    });
  };
  const Scores faster = with_intrinsic(8, Status::ok);
  CHECK(of(faster.of_fields, "matrix") == near_score(8000));
  CHECK(of(faster.of_fields, "fp64") == near_score(1000));
  CHECK(of(faster.summaries, "overall") == near_score(1000));
  CHECK(of(with_intrinsic(0.5, Status::ok).of_fields, "matrix") == near_score(1000));
  CHECK(of(with_intrinsic(8, Status::unsupported).of_fields, "matrix") == near_score(1000));
  CHECK(of(with_intrinsic(8, Status::wrong, true).of_fields, "matrix") == near_score(1000));
  const Scores wrong = with_intrinsic(8, Status::wrong);
  CHECK(wrong.of_fields.at("matrix").withheld == Withheld::failure);
  CHECK(of(wrong.of_fields, "fp64") == near_score(1000));
}

TEST_CASE("a benchmark counts once however many cases it has and libraries and other sizes do not count") {
  const Results full = flat_run("opencl", "full");
  const Scores swept = scores_after(
      [](Result& result) { speed_up(result, result.bench_case.benchmark == "transfer.h2d" ? 8 : 1); }, full,
      full);
  CHECK(of(swept.of_fields, "transfer") == near_score(2000));

  const Scores unmoved = scores_after(
      [](Result& result) {
        if (result.bench_case.benchmark == "math.reduce") result.bench_case.params["n"] = 5;
        if (result.bench_case.benchmark == "math.dct8x8") ++result.revision;
        if (result.bench_case.benchmark == "math.transpose") result.bench_case.params["TILE"] = 8;
        if (result.bench_case.category() == "math" &&
            (result.bench_case.variant != "portable" || result.bench_case.benchmark != "math.gemm") &&
            result.bench_case.benchmark != "math.vector_add") {
          speed_up(result, 10);
        }
      },
      cpu_run());
  CHECK(of(unmoved.of_fields, "math") == near_score(1000));
  CHECK(unmoved.of_fields.at("math").cases == 3);
  CHECK(unmoved.of_fields.at("math").reference_cases == 6);
}

TEST_CASE("a device without fp64 is neither flattered nor zeroed") {
  const Scores scores = scores_after([](Result& result) {
    if (Row{result.bench_case}.field() == "fp64") result.status = Status::unsupported;
  });
  CHECK_FALSE(scores.of_fields.at("fp64").value);
  CHECK(of(scores.summaries, "overall") == near_score(1000));
  CHECK(scores.summaries.at("overall").cases == scores.summaries.at("overall").reference_cases);
}

TEST_CASE("a GPU's score needs two thirds of its cases and takes the scores that are made of it along") {
  const auto without = [](size_t missing, const Results& run) {
    return scores_after(
        [&](Result& result) {
          const Row row{result.bench_case};
          if (row.field() != "math" || row.bench_case.variant != "portable" || missing == 0) return;
          result.status = Status::unsupported;
          --missing;
        },
        run);
  };
  const size_t all = without(0, flat_run()).of_fields.at("math").reference_cases;
  CHECK(of(without(all / 3, flat_run()).summaries, "overall") == near_score(1000));
  const Scores remnant = without(all / 3 + 1, flat_run());
  for (const Score& score :
       {remnant.of_fields.at("math"), remnant.summaries.at("compute"), remnant.summaries.at("overall")}) {
    CHECK((score.withheld == Withheld::too_few_cases && !score.value));
  }
  CHECK(of(remnant.summaries, "memory") == near_score(1000));
  CHECK(without(all, flat_run()).summaries.at("compute").withheld == Withheld::too_few_cases);
  CHECK(of(without(all - 1, cpu_run()).summaries, "compute") == near_score(1000));
}

TEST_CASE("a GPU without 64-bit integers has a throughput score and one that did not run them has none") {
  const auto throughput = [](Status status) {
    return scores_after([&](Result& result) {
             if (result.bench_case.category() == "int64") result.status = status;
           })
        .summaries.at("throughput");
  };
  const Score lacking = throughput(Status::unsupported);
  CHECK(lacking.value.value_or(0) == near_score(1000));
  CHECK(lacking.cases < lacking.reference_cases);
  CHECK(throughput(Status::not_run).withheld == Withheld::too_few_cases);
}

TEST_CASE("a run of one benchmark on a GPU has no score and says why whichever release saved it") {
  Results run = load_results(source_dir() / "tests/data/0.1.0/results/h100.json");
  std::erase_if(run.results, [](const Result& result) {
    return result.device != "opencl:0" || result.bench_case.benchmark != "memory.read";
  });
  const Sandbox sandbox;
  sandbox.write("new.json", results_text(run));
  sandbox.python("support/json_files.py", "copy_without", {"benchmarks", "new.json", "old.json"});
  for (const std::string file : {"new.json", "old.json"}) {
    const std::string report = sandbox.expect(0, "clgauge report --format md " + file).out;
    for (const char* part :
         {"No scores: too few", "| · global | withheld 2/11 |", "needs two thirds of its cases"})
      CHECK_CONTAINS(report, part);
  }
}

TEST_CASE("a wrong result withholds the scores that it belongs to and no others") {
  const auto spoil = [](Result& result) {
    if (result.bench_case.benchmark == "crypto.sha1" || result.bench_case.variant == "clfft") {
      result.status = Status::wrong;
    }
  };
  const Scores scores = scores_after(spoil);
  for (const Score& score :
       {scores.of_fields.at("crypto"), scores.summaries.at("throughput"), scores.summaries.at("overall")}) {
    CHECK((score.withheld == Withheld::failure && !score.value));
  }
  CHECK(of(scores.summaries, "compute") == near_score(1000));

  Results results = flat_run();
  std::ranges::for_each(results.results, spoil);
  CHECK_CONTAINS(document_text(closing_words(RunSet(results)), {}), "withheld");
}

TEST_CASE("the C references are scored against the portable kernels whatever their threads") {
  const Scores scores = scores_after(
      [](Result& result) {
        result.bench_case.params["threads"] = 77;
        speed_up(result, 0.5);
      },
      flat_run("cpu"));
  CHECK(of(scores.summaries, "compute") == near_score(500));
  CHECK(scores.of_fields.at("string").cases == 4);
}

}  // namespace clgauge::test
