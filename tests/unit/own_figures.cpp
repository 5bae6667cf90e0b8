// What a report says of one run does not depend on the other files, nor on their order.

#include <fmt/format.h>

#include <set>

#include "base/random.hpp"
#include "report/review/sections.hpp"
#include "support/saved_runs.hpp"

namespace clgauge::test {
namespace {

using Facts = std::set<std::string>;

/// The same card and host in other suites and on other drivers, the studies, and another card; each with its
/// own speeds, and most with failures. Labels keep the devices' names the same in any company.
std::vector<Results> varied_runs() {
  std::vector<Results> runs{h100_run(), h100_run(), h100_run(), h100_run(), rival_run(1)};
  runs[1].run.suite = "full";
  runs[2].devices[0].driver = "999.1";
  std::erase_if(runs[3].results, [](const Result& result) { return result.device == "cpu:0"; });
  runs.push_back(load_results(released_run_file("quick")));
  for (const std::string study : {"string", "fft", "montecarlo", "montecarlo", "vector-add"}) {
    runs.push_back(load_results(source_dir() / "reports" / ("study-" + study + ".json")));
  }
  const Random random{23};
  uint64_t draw = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i].run.label = "run" + std::to_string(i);
    for (Result& result : runs[i].results) {
      speed_times(0.5 + random.fraction(draw++))(result);
      if (result.accuracy.contains("error")) result.accuracy["error"] *= 1 + random.fraction(draw++);
      if (i > 0 && random.fraction(draw++) < 0.01) becomes(Status::wrong)(result);
    }
  }
  return runs;
}

/// A report's numbers and sentences by the label of their device, and what it says of several together.
struct Statements {
  std::map<std::string, Facts> own;
  std::map<std::string, Facts> summaries;
  std::vector<std::string> comparisons;
  Facts shared_answers;

  explicit Statements(const std::vector<const Results*>& runs) {
    RunSet run_set;
    for (const Results* run : runs) run_set.add(*run, {});
    run_set.finish();
    const Document document = review(run_set);
    labels_ = document.devices;
    for (const Section& section : document.sections) {
      title_ = section.title;
      for (const auto& block : section.blocks) std::visit([&](const auto& held) { take(held); }, block);
    }
  }

 private:
  void take(const List&) {}
  void take(const Chart&) {}
  void take(const Paragraph& paragraph) {
    if (paragraph.device && paragraph.tint == Tint::none)
      own[labels_[*paragraph.device]].insert(paragraph.text);
    if (!paragraph.device && title_.starts_with("Study")) {
      shared_answers.insert(paragraph.text.substr(
          0, std::min(paragraph.text.find(" in the run of"), paragraph.text.size() - 1)));
    }
  }
  void take(const Overview& overview) {
    if (!overview.hidden_devices.empty()) return;
    for (const auto* figures : {&overview.figures, &overview.scores}) {
      for (const auto& figure : *figures)
        summaries[labels_[overview.devices[0]]].insert(figure.name + figure.cell.text);
    }
  }
  /// A number's text is in the unit of its row, which other devices share.
  void take(const Table& table) {
    if (table.is_side_by_side) return;
    const bool compares =
        title_ == "Across drivers" || table.heading[0].text + table.heading[1].text == "categoryfastest";
    for (const Table::Row& row : table.rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        const Owner owner = table.heading[i].device ? table.heading[i].device
                            : row[0].device         ? row[0].device
                                                    : table.device;
        if (compares) {
          comparisons.push_back(row[i].text);
        } else if (owner && (row[i].value || row[i].text == "withheld")) {
          own[labels_[*owner]].insert(
              fmt::format("{}: {} {}", title_, row[i].unit ? "" : row[i].text, row[i].value.value_or(0)));
        }
      }
    }
  }

  std::vector<std::string> labels_;
  std::string title_;
};

}  // namespace

TEST_CASE("adding or reordering files changes no run's values or scores or answers") {
  const std::vector<Results> runs = varied_runs();
  std::vector<Statements> alone;
  alone.reserve(runs.size());
  for (const Results& run : runs) REQUIRE_FALSE(alone.emplace_back(std::vector{&run}).own.empty());

  const Random random{7};
  size_t with_comparisons = 0;
  for (uint64_t trial = 0; trial < 12; ++trial) {
    std::vector<const Results*> chosen;
    for (size_t i = 0; i < runs.size(); ++i) {
      const uint64_t bits = random.bits(trial * runs.size() + i);
      if (trial == 0 || bits % 2 == 0) {
        chosen.insert(chosen.begin() + static_cast<ptrdiff_t>(bits / 2 % (chosen.size() + 1)), &runs[i]);
      }
    }
    Statements together(chosen);
    for (const Results* run : chosen) {
      const Statements& its = alone[run - runs.data()];
      INFO("trial ", trial, ", ", run->run.label);
      for (const auto& [label, facts] : its.own) CHECK_MESSAGE(together.own[label] == facts, label);
      for (const auto& [label, facts] : its.summaries) {
        if (together.summaries.contains(label)) CHECK_MESSAGE(together.summaries[label] == facts, label);
      }
      CHECK(std::ranges::includes(together.shared_answers, its.shared_answers));
    }
    CHECK(Statements({chosen.rbegin(), chosen.rend()}).comparisons == together.comparisons);
    with_comparisons += together.comparisons.empty() ? 0 : 1;
  }
  CHECK(with_comparisons > 6);
}

}  // namespace clgauge::test
