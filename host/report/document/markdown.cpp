// A document as Markdown, with or without its charts.

#include <fmt/format.h>

#include <cctype>

#include "base/text.hpp"
#include "report/document/document.hpp"

namespace clgauge {
namespace {

using Files = std::map<std::string, std::string>;

/// A line of a table, from plain text.
std::string markdown_row(const std::vector<std::string>& cells) {
  return "|" + join(cells, "", [](const std::string& cell) { return " " + markdown(cell) + " |"; }) + "\n";
}

std::string table_markdown(const Table& table) {
  std::string rule = "|";
  for (size_t i = 0; i < table.heading.size(); ++i) rule += table.holds_numbers(i) ? "--:|" : "---|";
  std::string text = (table.caption.empty() ? "" : markdown(table.caption) + "\n\n") +
                     markdown_row(mapped(table.heading, &Table::Cell::text)) + rule + "\n";
  const auto text_of = [](const Table::Cell& cell) { return trimmed(cell.text + " " + cell.aside); };
  for (const Table::Row& row : table.rows) text += markdown_row(mapped(row, text_of));
  return table.footnote.empty() ? text : text + "\n" + markdown(table.footnote) + "\n";
}

std::string list_markdown(const List& list) {
  return join(list.items, "", [](const Paragraph& item) {
    return item.tint == Tint::bad ? "- **" + markdown(item.text) + "**\n" : "- " + markdown(item.text) + "\n";
  });
}

std::string heading_markdown(int level, const std::string& title) {
  return std::string(level, '#') + " " + markdown(title) + "\n";
}

std::string overview_markdown(const Overview& overview, int level) {
  Table table{.heading = {{"figure"}, {"value"}, {"of the limit"}, {"note"}}, .last_text_columns = 1};
  for (const Overview::Figure& figure : overview.figures) {
    const auto share = figure.share_of_limit;
    table.rows.push_back(
        {{figure.name},
         {.text = trimmed(figure.cell.text + " " + figure.cell.unit.value_or(ScaledUnit{}).name),
          .aside = figure.cell.aside},
         {share ? fmt::format("{:.0f}%", 100 * *share) : ""},
         {figure.note}});
  }
  std::string text =
      heading_markdown(level, overview.name) + "\n" + markdown(join(overview.facts, ", ")) + "\n";
  if (!table.rows.empty()) text += "\n" + table_markdown(table);
  if (!overview.scores.empty()) text += "\n" + markdown(scores_text(overview)) + "\n";
  return overview.remarks.items.empty() ? text : text + "\n" + list_markdown(overview.remarks);
}

/// Adds the chart's file, whose name follows from its title, and returns the line that shows it.
std::string chart_markdown(const Chart& chart, Files& files) {
  std::string stem = "report-";
  for (const unsigned char letter : lower_case(chart.title.substr(0, 80))) {
    if (std::isalnum(letter) != 0 || !stem.ends_with('-'))
      stem += std::isalnum(letter) != 0 ? static_cast<char>(letter) : '-';
  }
  if (stem.ends_with('-')) stem.pop_back();
  std::string name = stem + ".svg";
  for (int twin = 2; files.contains(name); ++twin) name = fmt::format("{}-{}.svg", stem, twin);
  files[name] = chart_svg(chart);
  return fmt::format("![{}]({})\n", markdown(chart.title), name);
}

/// `charts` is null to leave them out.
std::string section_markdown(const Section& section, Files* charts) {
  std::string body;
  for (const auto& block : section.blocks) {
    if (const auto* paragraph = std::get_if<Paragraph>(&block))
      body += "\n" + markdown(paragraph->text) + "\n";
    if (const auto* list = std::get_if<List>(&block)) body += "\n" + list_markdown(*list);
    if (const auto* table = std::get_if<Table>(&block))
      body += "\n" + table_markdown(table->with_remarks_column().with_unit_column());
    if (const auto* overview = std::get_if<Overview>(&block);
        overview != nullptr && overview->hidden_devices.empty())
      body += "\n" + overview_markdown(*overview, section.level + 1);
    const auto* chart = std::get_if<Chart>(&block);
    if (chart != nullptr && charts != nullptr) body += "\n" + chart_markdown(*chart, *charts);
  }
  if (section.folded) {
    return "\n<details><summary>" + markdown(section.title) + "</summary>\n" + body + "\n</details>\n";
  }
  return section.title.empty() ? body : "\n" + heading_markdown(section.level, section.title) + body;
}

std::string whole_markdown(const Document& document, Files* charts) {
  std::string text = heading_markdown(document.level, document.title);
  for (const Section& section : document.sections) text += section_markdown(section, charts);
  return text;
}

}  // namespace

std::string markdown(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '<' || letter == '>' || letter == '&') {
      escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;";
    } else {
      if (std::string_view("\\`*_[]|#~$@!").find(letter) != std::string_view::npos) escaped += '\\';
      escaped += letter;
    }
  }
  return escaped;
}

std::string document_markdown(const Document& document) { return whole_markdown(document, nullptr); }

Files illustrated_markdown(const Document& document) {
  Files files;
  const std::string text = whole_markdown(document, &files);
  files["report.md"] = text;
  return files;
}

}  // namespace clgauge
