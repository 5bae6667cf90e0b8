#include "report/document/document.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace clgauge {

Table Table::with_remarks_column() const {
  Table table = *this;
  if (remarks.empty()) return table;
  table.remarks.clear();
  table.heading.push_back({"remarks"});
  ++table.last_text_columns;
  for (size_t i = 0; i < rows.size(); ++i) {
    table.rows[i].push_back({remarks.contains(i) ? join(remarks.at(i), "; ") : ""});
  }
  return table;
}

Table Table::with_unit_column() const {
  const auto unit_of = [](const Row& row) {
    const auto cell = std::ranges::find_if(row, [](const Cell& one) { return one.unit.has_value(); });
    return cell != row.end() ? cell->unit.value_or(ScaledUnit{}).name : "";
  };
  Table table = *this;
  if (std::ranges::all_of(rows, &std::string::empty, unit_of)) return table;
  const auto at = static_cast<ptrdiff_t>(table.text_columns++);
  table.heading.insert(table.heading.begin() + at, {"unit"});
  for (Row& row : table.rows) row.insert(row.begin() + at, {unit_of(row), Tint::dim});
  return table;
}

void Table::scale_units() {
  std::vector<std::vector<Cell*>> groups;
  const bool is_heat_map = std::ranges::any_of(rows, [](const Row& row) {
    return std::ranges::any_of(row, [](const Cell& cell) { return cell.heat.has_value(); });
  });
  for (Row& row : rows) {
    if (groups.empty() || !is_heat_map) groups.emplace_back();
    for (Cell& cell : row) {
      if (cell.unit) groups.back().push_back(&cell);
    }
  }
  for (const auto& group : groups) {
    double largest = 0;
    for (const Cell* cell : group) largest = std::max(largest, cell->value.value_or(0));
    for (Cell* cell : group) {
      cell->text = cell->unit.emplace(ScaledUnit::of(cell->quantity.unit, largest))
                       .number(cell->value.value_or(0), is_side_by_side ? headline_digits : 4);
    }
  }
}

ScaledUnit Chart::drawn_unit() const {
  double largest = 0;
  for (const Series& one : series) {
    for (const Point& point : one.points) largest = std::max(largest, point.y);
  }
  const size_t end = std::min(value_label.find(','), value_label.size());
  const ScaledUnit unit = ScaledUnit::of(value_label.substr(0, end), largest);
  return {unit.name + value_label.substr(end), unit.size};
}

void Section::add(Table table) {
  table.scale_units();
  if (!table.rows.empty()) blocks.emplace_back(std::move(table));
}

void Section::add(Chart chart) {
  if (std::ranges::all_of(chart.series, [](const Chart::Series& series) { return series.points.empty(); }))
    return;
  std::erase_if(chart.series,
                [](const Chart::Series& series) { return series.points.empty() && series.failures.empty(); });
  blocks.emplace_back(std::move(chart));
}

void Table::drop_empty_columns() {
  for (size_t column = heading.size(); column-- > 0;) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return !row[column].text.empty(); })) continue;
    const auto at = static_cast<ptrdiff_t>(column);
    heading.erase(heading.begin() + at);
    for (Row& row : rows) row.erase(row.begin() + at);
    if (column < text_columns) --text_columns;
  }
}

std::string scores_text(const Overview& overview) {
  std::vector<std::string> scores;
  std::string note;
  bool has_partial = false;
  for (const Overview::Figure& score : overview.scores) {
    const bool is_partial = !score.cell.aside.empty();
    scores.push_back(score.name + " " + score.cell.text + (is_partial ? "*" : ""));
    has_partial |= is_partial;
    note = score.note;
  }
  return (note.empty() ? "scores: " : "scores, " + note + ": ") + join(scores, ", ") +
         (has_partial ? "; *partial" : "");
}

}  // namespace clgauge
