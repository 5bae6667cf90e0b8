#pragma once

#include <map>
#include <string>
#include <vector>

namespace clgauge {

enum class Tint { none, bold, dim, good, bad, caution };

/// How text appears on one stream.
struct Screen {
  bool colour = false;
  size_t columns = 0;  ///< 0 for a file or a pipe, where lines have no limit.

  /// Also makes the text printable.
  std::string paint(const std::string& text, Tint tint) const;
  /// The same as whole lines that fit the screen, each after `indent` spaces.
  std::string paint_wrapped(const std::string& text, Tint tint, size_t indent = 0) const;
};

/// At least one line, and none wider than `columns`. They break at spaces, and within a word only if it is
/// too long by itself.
std::vector<std::string> wrapped(const std::string& text, size_t columns);

/// Text in aligned columns.
class TextTable {
 public:
  struct Cell {
    std::string text;
    Tint tint = Tint::none;
    bool right = false;
    size_t gap = 2;  ///< The spaces before it.
  };
  using Row = std::vector<Cell>;

  void add(Row row) { rows_.push_back(std::move(row)); }
  /// A line under the latest row, outside the columns.
  void add_aside(std::string text) { asides_.emplace(rows_.size() - 1, std::move(text)); }
  size_t width() const;
  /// Columns that are empty throughout take no room. If the table is wider than the screen, the text in its
  /// widest left-aligned columns wraps.
  std::string render(const Screen& screen) const;

 private:
  std::vector<size_t> column_widths(size_t screen_columns) const;

  std::vector<Row> rows_;
  std::multimap<size_t, std::string> asides_;
};

}  // namespace clgauge
