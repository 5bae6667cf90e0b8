// The table that opens a report of several cards.

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "analysis/headlines.hpp"
#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

/// The card's name, with what tells it from a namesake. On a terminal it is short.
Table::Cell heading_for(const PhysicalDevice& card, const std::vector<PhysicalDevice>& cards) {
  static const std::regex maker(
      R"(\((R|TM)\)|^(cpu|pthread)-[a-z0-9-]*-|(NVIDIA|AMD|Intel\(R\)) (GeForce |Radeon )?)");
  constexpr size_t most_columns = 22;
  const DeviceRun& lead = card.lead();
  const bool has_namesake = std::ranges::count(cards, card.name(), &PhysicalDevice::name) > 1;
  const std::string suffix = !lead.run.label.empty() ? lead.run.label : has_namesake ? lead.key : "";
  std::string brief = std::regex_replace(card.name(), maker, "");
  if (display_width(brief) > most_columns)
    brief = brief.substr(0, fitting_start(brief, most_columns - 1).bytes) + "…";
  return {.text = has_namesake ? lead.label : join_present({card.name(), suffix}, ", "),
          .aside = join_present({brief, suffix}, ", "),
          .device = lead.number};
}

Table::Cell headline_cell(const Headline& headline) {
  const Case& bench_case = headline.result->bench_case;
  Table::Cell cell = cell_of(*headline.device_run, headline.result);
  // Each card has its best form of a peak, and its own way to the tensor cores.
  if (headline.is_usual_case) cell.quantity.key = "headline " + headline.name;
  const bool is_library = bench_case.variant != "portable" && bench_case.variant != "intrinsic" &&
                          bench_case.variant != "reference";
  cell.aside =
      join_present({is_library ? kernel_text(bench_case) : "",
                    headline.is_usual_case ? "" : case_details(headline.device_run->benchmarks, bench_case),
                    headline.result->throttled().empty() ? "" : "throttled",
                    headline.result->disturbed ? "disturbed" : ""},
                   ", ");
  cell.interval.reset();
  return cell;
}

}  // namespace

Table side_by_side(const std::vector<PhysicalDevice>& cards, const std::vector<Scores>& all) {
  if (cards.size() < 2) return {};
  Table table{.heading = {{""}}, .is_side_by_side = true};
  const auto set = [&](const std::string& name, size_t card, Table::Cell cell) -> Table::Row& {
    auto row = std::ranges::find(table.rows, name, [](const Table::Row& one) { return one[0].text; });
    if (row == table.rows.end()) row = table.rows.insert(row, Table::Row(1 + cards.size()));
    row->at(0).text = name;
    row->at(1 + card) = std::move(cell);
    return *row;
  };
  for (size_t i = 0; i < cards.size(); ++i) {
    table.heading.push_back(heading_for(cards[i], cards));
    for (const Headline& headline : headlines_of(cards[i])) {
      Table::Row& row = set(headline.name, i, headline_cell(headline));
      if (headline.result->bench_case.variant == "intrinsic")
        row[0].aside = kernel_text(headline.result->bench_case);
    }
  }
  for (size_t i = 0; i < cards.size(); ++i) {
    const auto scores = std::ranges::find(all, &cards[i].lead(), &Scores::device_run);
    if (scores == all.end()) continue;
    // Scores of `quick` are on a scale of their own.
    const std::string suffix = scores->suite == "quick" ? " score, quick" : " score";
    set("overall" + suffix, i, score_cell(*scores, "overall", true));
    for (const SummaryScore& summary : summary_scores())
      set(summary.name + suffix, i, score_cell(*scores, summary.name, true));
    for (const std::string field : {"matrix", "ai"})
      set(field + suffix, i, score_cell(*scores, field, false));
  }
  std::erase_if(table.rows, [](const Table::Row& row) {
    return std::all_of(row.begin() + 1, row.end(), [](const Table::Cell& cell) { return cell.text.empty(); });
  });
  return table;
}

}  // namespace clgauge
