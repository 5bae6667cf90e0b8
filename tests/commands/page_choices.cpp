// The HTML page of whole runs, in Chromium: what it says of failures, and of the devices that are shown.

#include <fmt/format.h>

#include "support/saved_runs.hpp"

namespace clgauge::test {
namespace {

bool lacks_browser() { return !fs::exists("/usr/bin/chromedriver"); }

/// Calls functions of page_choices.py on the page that a command makes of these runs.
void browse(const std::vector<Results>& runs, const std::vector<std::string>& functions,
            const std::string& command = "report") {
  const Sandbox sandbox;
  for (size_t i = 0; i < runs.size(); ++i) sandbox.write(fmt::format("{:02}.json", i), results_text(runs[i]));
  sandbox.expect(0, "clgauge " + command + " *.json -o r.html");
  for (const std::string& function : functions) sandbox.python("commands/page_choices.py", function);
}

Results shipped_h100() { return load_results(source_dir() / "data/cards/h100.json"); }

}  // namespace

TEST_CASE("one card's page sets a library against the tensor cores and finds it and fits a phone" *
          doctest::skip(lacks_browser())) {
  browse({shipped_h100()},
         {"check_library_against_tensor_cores", "check_search_for_library", "check_tables_fit_a_phone"});
}

TEST_CASE("cards side by side are compared with the first that is shown" * doctest::skip(lacks_browser())) {
  browse({h100_run(), rival_run(2), rival_run(3, "Third")}, {"check_side_by_side"});
}

TEST_CASE("the page describes the devices that are shown and a link keeps the choice" *
          doctest::skip(lacks_browser())) {
  browse({h100_run(), rival_run(2)}, {"check_hidden_devices", "check_link_keeps_choices"});
}

TEST_CASE("a failure on the second card opens the page and marks the chart of scores" *
          doctest::skip(lacks_browser())) {
  Results rival = rival_run(2);
  const auto fma = std::ranges::find(rival.results, "fp32.fma",
                                     [](const Result& result) { return result.bench_case.benchmark; });
  becomes(Status::wrong)(*fma);
  browse({h100_run(), rival}, {"check_failure_comes_first", "check_scores_chart"});
}

TEST_CASE("a device has one colour in every chart" * doctest::skip(lacks_browser())) {
  browse({shipped_h100(), load_results(source_dir() / "reports/study-fft.json")},
         {"check_one_colour_for_a_device"});
}

TEST_CASE("the page of a history has a gap for failures and says slower and finds a commit" *
          doctest::skip(lacks_browser())) {
  Results one = rival_run(1);
  one.results = {result_of(one, "launch.compile")};
  std::vector<Results> nights(24, one);
  for (size_t i = 0; i < nights.size(); ++i) {
    nights[i].run.started = fmt::format("2030-01-{:02}T03:00:00Z", i + 1);
    nights[i].run.tags["commit"] = fmt::format("c0ffee{:02}", i);
    nights[i].results[0].rounds.assign(5, {.value = i < 8 ? 77.0 : 110.0});
    if (i >= 16 && i < 21) becomes(Status::wrong)(nights[i].results[0]);
  }
  browse(nights, {"check_history"}, "history");
}

}  // namespace clgauge::test
