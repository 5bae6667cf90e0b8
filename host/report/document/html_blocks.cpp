#include "report/document/html_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace clgauge {
namespace {

/// As many as style.css defines.
constexpr size_t colours = 12;

std::string class_attribute(Tint tint, std::string_view kind = "") {
  const char* name = std::array{"", "bold", "dim", "good", "bad", "caution"}.at(static_cast<size_t>(tint));
  const std::string classes = trimmed(fmt::format("{} {}", kind, name));
  return classes.empty() ? "" : " class='" + classes + "'";
}

/// An element is hidden when any of its owners is.
std::string owners_attribute(Owner device, Others others = {}) {
  if (device) add_once(others, *device);
  return others.empty() ? "" : fmt::format(" data-owners='{}'", fmt::join(others, " "));
}

std::string small_html(const std::string& text) {
  return text.empty() ? "" : " <small>" + html(text) + "</small>";
}

/// A unit that the cell's text does not end with already.
std::string unit_of(const Table::Cell& cell) {
  if (cell.unit) return cell.unit->name;
  return cell.value && !cell.text.ends_with(cell.quantity.unit) ? cell.quantity.unit : "";
}

/// `601.2–602.3`. A single round has no interval.
std::string interval_text(const Table::Cell& cell) {
  if (!cell.unit || !cell.interval || cell.interval->front() >= cell.interval->back()) return "";
  return cell.unit->number(cell.interval->front()) + "–" + cell.unit->number(cell.interval->back());
}

/// A date or a key should not wrap, and a sentence needs more room than a name.
std::string_view kind_of_text(const std::string& text) {
  constexpr size_t longest_short = 12;
  constexpr size_t longest_name = 70;
  return text.size() <= longest_short ? "short" : text.size() > longest_name ? "long" : "";
}

/// A headline's name, which leads to its benchmark. The key of a result begins with that id.
std::string linked_name(const std::string& name, const Table::Cell& cell) {
  const std::string benchmark = cell.quantity.key.substr(0, cell.quantity.key.find(' '));
  return benchmark.empty() ? html(name) : fmt::format("<a href='#{}'>{}</a>", html(benchmark), html(name));
}

std::string heading_html(const Table& table) {
  std::string text = "<tr>";
  for (size_t i = 0; const Table::Cell& cell : table.heading) {
    text += fmt::format("<th{}{}>{}{}</th>", table.holds_numbers(i++) ? " class='number'" : "",
                        owners_attribute(cell.device), cell.device ? swatch_html(*cell.device) : "",
                        html(cell.text));
  }
  return text + "</tr>";
}

std::string block_html(const Paragraph& paragraph, Quantities&) {
  return fmt::format("<p{}{}>{}{}</p>\n", class_attribute(paragraph.tint),
                     owners_attribute(paragraph.device, paragraph.others),
                     paragraph.device ? swatch_html(*paragraph.device) : "", html(paragraph.text));
}

std::string block_html(const List& list, Quantities&) {
  std::string text;
  for (const Paragraph& item : list.items) {
    text += fmt::format("<li{}{}>{}</li>\n", class_attribute(item.tint), owners_attribute(item.device),
                        html(item.text));
  }
  return text.empty() ? "" : "<ul>\n" + text + "</ul>\n";
}

std::string value_attributes(const Table::Cell& cell, Owner device, Quantities& quantities) {
  if (!cell.value) return "";
  std::string text = fmt::format(" data-value='{}'", *cell.value);
  if (device && !cell.quantity.key.empty()) {
    text += fmt::format(" data-device='{}' data-quantity='{}'", *device, quantities.number_of(cell.quantity));
  }
  return text;
}

std::string row_html(const Table& table, const Table::Row& row, Quantities& quantities) {
  const Owner of_row = row.empty() ? Owner{} : row.front().device;
  Others owners;
  for (const Table::Cell& cell : row) {
    if (cell.device) add_once(owners, *cell.device);
  }
  std::string text = "<tr" + owners_attribute({}, owners) + ">";
  for (size_t i = 0; i < row.size(); ++i) {
    const Table::Cell& cell = row[i];
    const Owner of_column = i < table.heading.size() ? table.heading[i].device : Owner{};
    Owner device = table.device;
    for (const Owner& nearer : {of_row, of_column, cell.device}) device = nearer ? nearer : device;
    const std::string interval = interval_text(cell);
    const std::string detail =
        (interval.empty() ? "" : "<span class='interval'>" + interval + "</span> ") + html(unit_of(cell));
    text +=
        fmt::format("<td{}{}{}{}>{}{}{}{}</td>",
                    class_attribute(cell.tint, table.holds_numbers(i) ? "number" : kind_of_text(cell.text)),
                    owners_attribute(of_column), value_attributes(cell, device, quantities),
                    cell.heat ? fmt::format(" style='--heat:{:.2f}'", *cell.heat) : "",
                    i == 0 && of_row ? swatch_html(*of_row) : "", html(cell.text), small_html(cell.aside),
                    detail.empty() ? "" : " <span class='detail'>" + detail + "</span>");
  }
  return text + "</tr>\n";
}

std::string block_html(const Table& given, Quantities& quantities) {
  const Table table = given.with_remarks_column();
  std::string rows;
  for (const Table::Row& row : table.rows) rows += row_html(table, row, quantities);
  return fmt::format(
      "<div class='table{}'{}>{}<div class='scroller' style='--rows:{}'><table>\n<thead>{}</thead><tbody>\n"
      "{}</tbody></table></div>{}</div>\n",
      table.is_side_by_side ? " side-by-side" : "", owners_attribute(table.device, table.others),
      table.caption.empty() ? "" : "<p class='caption'>" + html(table.caption) + "</p>", table.rows.size(),
      heading_html(table), rows,
      table.footnote.empty() ? "" : "<p class='footnote'>" + html(table.footnote) + "</p>");
}

std::string block_html(const Chart& chart, Quantities& quantities) {
  return fmt::format("<figure data-chart='{}'><figcaption>{}</figcaption></figure>\n",
                     html(chart_json(chart, quantities)), html(chart.title));
}

std::string figures_html(const std::vector<Overview::Figure>& figures, std::string_view kind,
                         Quantities& quantities) {
  std::string text;
  for (const auto& [name, cell, share_of_limit, note] : figures) {
    text += fmt::format("<div><dt>{}</dt><dd{}{}>{}{}</dd>",
                        kind == "scores" ? html(name) + " score" : linked_name(name, cell),
                        class_attribute(cell.tint, "value"), value_attributes(cell, cell.device, quantities),
                        html(cell.text), small_html(unit_of(cell)));
    if (share_of_limit) {
      text += fmt::format("<dd class='share' style='--share:{:.1f}%'>{:.0f}% of the limit</dd>",
                          100 * std::min(*share_of_limit, 1.0), 100 * *share_of_limit);
    }
    const std::string interval = interval_text(cell);
    const std::string remark = join_present({cell.aside, note}, " · ");
    text +=
        fmt::format("<dd{}>{}</dd></div>\n",
                    interval.empty() ? "" : " title='interval " + html(interval + " " + unit_of(cell)) + "'",
                    html(remark));
  }
  return text.empty() ? "" : fmt::format("<dl class='{}'>\n{}</dl>\n", kind, text);
}

std::string block_html(const Overview& overview, Quantities& quantities) {
  const std::string facts =
      join(overview.facts, "", [](const std::string& fact) { return "<span>" + html(fact) + "</span> "; });
  return fmt::format("<article{}{}><header><h3>{}{}</h3><p class='facts'>{}</p></header>\n{}{}{}</article>\n",
                     owners_attribute({}, overview.devices),
                     overview.hidden_devices.empty()
                         ? ""
                         : fmt::format(" hidden data-without='{}'", fmt::join(overview.hidden_devices, " ")),
                     join(overview.devices, "", swatch_html), html(overview.name), facts,
                     figures_html(overview.figures, "figures", quantities),
                     figures_html(overview.scores, "scores", quantities),
                     block_html(overview.remarks, quantities));
}

}  // namespace

std::string html(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("<>&'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

std::string swatch_html(size_t device) {
  return fmt::format("<span class='swatch' style='color:var(--series-{})'></span>", device % colours);
}

std::string blocks_html(const Section& section, Quantities& quantities) {
  return join(section.blocks, "", [&](const auto& block) {
    return std::visit([&](const auto& held) { return block_html(held, quantities); }, block);
  });
}

}  // namespace clgauge
