// Ratios to a baseline: that of `report --relative-to`, or else the first of the cards side by side.

#include <algorithm>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

/// A number that can be compared, and the device that it belongs to.
struct Number {
  Table::Cell* cell;
  size_t device;
};

void add_number(std::vector<Number>& numbers, Table::Cell& cell, std::initializer_list<Owner> owners) {
  const auto* owner = std::ranges::find_if(owners, [](const Owner& some) { return some.has_value(); });
  if (owner != owners.end() && cell.value > 0 && !cell.quantity.key.empty())
    numbers.push_back({&cell, owner->value_or(0)});
}

void add_numbers(std::vector<Number>& numbers, Table& table) {
  for (Table::Row& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i)
      add_number(numbers, row[i], {table.heading[i].device, row[0].device, table.device});
  }
}

void write_ratios(const std::vector<Number>& numbers, Owner baseline) {
  std::map<std::pair<std::string, std::string>, double> marks;
  for (const auto& [cell, device] : numbers) {
    if (device == baseline) marks[{cell->quantity.key, cell->quantity.unit}] = cell->value.value_or(1);
  }
  for (const auto& [cell, device] : numbers) {
    const auto mark = marks.find({cell->quantity.key, cell->quantity.unit});
    if (device == baseline || mark == marks.end()) continue;
    const double ratio = cell->value.value_or(1) / mark->second;
    cell->aside =
        trimmed(times_text(cell->quantity.higher_is_better ? ratio : 1 / ratio) + " " + cell->aside);
  }
}

}  // namespace

Section relative_section(const RunSet& run_set) {
  const DeviceRun* baseline = run_set.baseline();
  if (baseline == nullptr) return {};
  const auto own = speed_ratios(*baseline, *baseline);
  std::vector<std::map<std::string, SpeedRatio>> ratios;
  for (const DeviceRun& device_run : run_set.device_runs())
    ratios.push_back(speed_ratios(device_run, *baseline));
  DeviceTable cells(run_set);
  for (const auto& [field, whole] : own) {
    for (const DeviceRun& device_run : run_set.device_runs()) {
      const SpeedRatio& ratio = ratios[device_run.number][field];
      cells.set(field, device_run, ratio_cell(ratio, whole.mean.cases()));
    }
  }
  const Table table = cells.table("category");
  Section section{.title = "Relative to " + baseline->label, .anchor = "relative"};
  if (table.rows.empty()) return section;
  section.say(
      "Speed as a multiple of that device's: the geometric mean over the portable cases that both ran, "
      "sweeps aside. A mark such as 3/9 says that it rests on that many of the baseline's cases.",
      Tint::dim);
  add_chart(section, ratio_bars_of(table, section.title, "speed, as a multiple"));
  section.add(table);
  return section;
}

Document with_ratios(Document document) {
  std::vector<Number> numbers;
  for (Section& section : document.sections) {
    for (auto& block : section.blocks) {
      if (auto* table = std::get_if<Table>(&block)) {
        std::vector<Number> own;
        const bool has_own_baseline = table->is_side_by_side && !document.baseline;
        add_numbers(has_own_baseline ? own : numbers, *table);
        if (has_own_baseline) write_ratios(own, table->heading.at(1).device);
      }
      if (auto* overview = std::get_if<Overview>(&block)) {
        for (Overview::Figure& figure : overview->figures)
          add_number(numbers, figure.cell, {figure.cell.device});
      }
    }
  }
  write_ratios(numbers, document.baseline);
  return document;
}

}  // namespace clgauge
