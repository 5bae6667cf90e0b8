// A document as plain text.

#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/document/document.hpp"

namespace clgauge {
namespace {

std::string paragraph_text(const Paragraph& paragraph, Screen screen) {
  screen.columns = std::min<size_t>(screen.columns, 110);
  return screen.paint_wrapped(paragraph.text, paragraph.tint);
}

/// The table's first columns, which hold text, and then those from `first` to before `last`.
TextTable part_of(const Table& table, size_t first, size_t last) {
  const auto is_shown = [&](size_t column) {
    return column < table.text_columns || (column >= first && column < last);
  };
  TextTable text;
  TextTable::Row heading;
  for (size_t i = 0; i < table.heading.size(); ++i) {
    const Table::Cell& cell = table.heading[i];
    if (!is_shown(i)) continue;
    heading.insert(
        heading.end(),
        {{cell.aside.empty() ? cell.text : cell.aside, Tint::bold, table.holds_numbers(i)}, {.gap = 1}});
  }
  text.add(heading);
  for (size_t number = 0; const Table::Row& row : table.rows) {
    TextTable::Row line;
    for (size_t i = 0; i < row.size(); ++i) {
      const Table::Cell& cell = row[i];
      if (!is_shown(i)) continue;
      line.insert(line.end(),
                  {{cell.text, cell.tint, table.holds_numbers(i)}, {cell.aside, Tint::dim, false, 1}});
    }
    text.add(line);
    if (const auto remarks = table.remarks.find(number++);
        remarks != table.remarks.end() && last >= row.size()) {
      for (const auto& remark : remarks->second) text.add_aside(remark);
    }
  }
  return text;
}

/// If the numbers leave the text less than two fifths of the screen, they go on in further tables.
std::string table_text(const Table& table, const Screen& screen) {
  std::string text = table.caption.empty() ? "" : paragraph_text({table.caption, Tint::dim}, screen);
  size_t first = table.text_columns;
  if (screen.columns > 0 && table.last_text_columns == 0) {
    // Remarks wrap by themselves.
    Table bare = table;
    bare.remarks.clear();
    const size_t names = part_of(bare, 0, 0).width();
    const size_t narrowed = std::min(names, std::max(screen.columns * 2 / 5, 12 * table.text_columns));
    for (size_t last = first + 2; last <= table.heading.size(); ++last) {
      if (part_of(bare, first, last).width() + narrowed <= names + screen.columns) continue;
      text += part_of(table, first, last - 1).render(screen) + "\n";
      first = last - 1;
    }
  }
  return text + part_of(table, first, SIZE_MAX).render(screen) +
         (table.footnote.empty() ? "" : paragraph_text({table.footnote, Tint::dim}, screen));
}

std::string list_text(const List& list, const Screen& screen) {
  return join(list.items, "",
              [&](const Paragraph& item) { return screen.paint(item.text, item.tint) + "\n"; });
}

/// Under a line for the device, its figures are indented.
std::string overview_text(const Overview& overview, const Screen& screen) {
  TextTable figures;
  for (const Overview::Figure& figure : overview.figures) {
    const Table::Cell& cell = figure.cell;
    figures.add({{"  " + figure.name},
                 {cell.text, cell.value ? Tint::bold : cell.tint, true},
                 {cell.unit.value_or(ScaledUnit{}).name, Tint::none, false, 1},
                 {cell.aside, Tint::dim},
                 {figure.share_of_limit ? fmt::format("{:.0f}% of limit", 100 * *figure.share_of_limit) : "",
                  Tint::none, true},
                 {figure.note, Tint::dim}});
  }
  std::string text = screen.paint_wrapped(overview.name, Tint::bold) +
                     screen.paint_wrapped(join(overview.facts, ", "), Tint::dim, 2) + figures.render(screen);
  if (!overview.scores.empty()) text += screen.paint_wrapped(scores_text(overview), Tint::none, 2);
  for (const Paragraph& remark : overview.remarks.items)
    text += screen.paint_wrapped(remark.text, remark.tint, 2);
  return text;
}

std::string section_text(const Section& section, const Screen& screen) {
  std::string text;
  bool follows_overview = false;
  for (const auto& block : section.blocks) {
    const auto* overview = std::get_if<Overview>(&block);
    if (overview != nullptr && !overview->hidden_devices.empty()) continue;
    const bool is_set_apart = std::exchange(follows_overview, overview != nullptr) || overview != nullptr;
    if (is_set_apart && !text.empty()) text += "\n";
    if (overview != nullptr) text += overview_text(*overview, screen);
    if (const auto* paragraph = std::get_if<Paragraph>(&block)) text += paragraph_text(*paragraph, screen);
    if (const auto* list = std::get_if<List>(&block)) text += list_text(*list, screen);
    if (const auto* table = std::get_if<Table>(&block)) text += table_text(table->with_unit_column(), screen);
  }
  return text;
}

}  // namespace

std::string document_text(const Document& document, const Screen& screen) {
  std::string text = document.title.empty() ? "" : screen.paint_wrapped(document.title, Tint::bold);
  for (const Section& section : document.sections) {
    if (!section.title.empty()) {
      text += "\n" + screen.paint_wrapped(section.title, Tint::bold);
    } else if (!text.empty()) {
      text += "\n";
    }
    text += section_text(section, screen);
  }
  return text;
}

}  // namespace clgauge
