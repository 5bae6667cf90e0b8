#include "report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace clgauge {
namespace {

/// No column wraps to less.
constexpr size_t narrowest_column = 10;

/// One line, or several if a cell wraps.
std::string row_text(const TextTable::Row& row, const std::vector<size_t>& widths, const Screen& screen) {
  std::vector<std::vector<std::string>> parts;
  size_t lines = 1;
  for (size_t i = 0; i < row.size(); ++i) {
    lines = std::max(lines, parts.emplace_back(wrapped(row[i].text, widths[i])).size());
  }
  std::string text;
  for (size_t number = 0; number < lines; ++number) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const TextTable::Cell& cell = row[i];
      const std::string part = number < parts[i].size() ? parts[i][number] : "";
      const size_t spare = widths[i] - std::min(display_width(part), widths[i]);
      line.append((i == 0 ? 0 : cell.gap) + (cell.right ? spare : 0), ' ');
      line.append(screen.paint(part, cell.tint)).append(cell.right ? 0 : spare, ' ');
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::string Screen::paint(const std::string& text, Tint tint) const {
  constexpr std::array codes{0, 1, 2, 32, 31, 33};
  if (!colour || tint == Tint::none || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<size_t>(tint)), printable(text));
}

std::string Screen::paint_wrapped(const std::string& text, Tint tint, size_t indent) const {
  std::string lines;
  for (const auto& line : wrapped(text, columns == 0 ? SIZE_MAX : std::max(columns, indent + 1) - indent)) {
    lines += std::string(indent, ' ') + paint(line, tint) + "\n";
  }
  return lines;
}

std::vector<std::string> wrapped(const std::string& text, size_t columns) {
  std::vector<std::string> lines;
  const std::string shown = printable(text);
  std::string_view rest = shown;
  while (columns > 0) {
    const size_t fitting = fitting_start(rest, columns).bytes;
    if (fitting == rest.size()) break;
    const size_t space = rest.rfind(' ', fitting);
    const bool at_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(rest.substr(0, at_space ? space : fitting));
    rest.remove_prefix(at_space ? space + 1 : fitting);
  }
  lines.emplace_back(rest);
  return lines;
}

size_t TextTable::width() const {
  size_t widest = 0;
  for (const auto& line : split(render({}), '\n')) widest = std::max(widest, display_width(line));
  return widest;
}

std::vector<size_t> TextTable::column_widths(size_t screen_columns) const {
  std::vector<size_t> widths;
  std::vector<size_t> gaps;
  std::vector<bool> holds_numbers;
  for (const Row& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    gaps.resize(widths.size());
    holds_numbers.resize(widths.size());
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row[i].text)));
      gaps[i] = i == 0 ? 0 : std::max(gaps[i], row[i].gap);
      if (row[i].right) holds_numbers[i] = true;
    }
  }
  size_t whole = 0;
  for (size_t i = 0; i < widths.size(); ++i) whole += widths[i] == 0 ? 0 : gaps[i] + widths[i];
  for (; screen_columns > 0 && whole > screen_columns; --whole) {
    const auto spare = [&](size_t i) { return holds_numbers[i] ? 0 : widths[i]; };
    size_t widest = 0;
    for (size_t i = 1; i < widths.size(); ++i) widest = spare(i) > spare(widest) ? i : widest;
    if (spare(widest) <= narrowest_column) break;
    --widths[widest];
  }
  return widths;
}

std::string TextTable::render(const Screen& screen) const {
  const std::vector<size_t> widths = column_widths(screen.columns);
  std::string text;
  auto aside = asides_.begin();
  for (size_t number = 0; const Row& row : rows_) {
    text += row_text(row, widths, screen);
    for (; aside != asides_.end() && aside->first == number; ++aside) {
      text += screen.paint_wrapped(aside->second, Tint::dim, 4);
    }
    ++number;
  }
  return text;
}

}  // namespace clgauge
