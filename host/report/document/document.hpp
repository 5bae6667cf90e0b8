#pragma once

// What a report says, apart from how it looks. Text in here is plain; each writer escapes it.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "report/scaled_unit.hpp"
#include "report/text_table.hpp"

namespace clgauge {

/// An index in `Document::devices`. The page hides what belongs to a device along with it.
using Owner = std::optional<size_t>;
/// Further devices that something speaks of. The page hides it with any one of them.
using Others = std::vector<size_t>;

/// What a number measures. The page divides it by the baseline device's number of the same key and unit.
struct Quantity {
  std::string key;  ///< Never shown. If empty, the number is not compared with the baseline's.
  std::string unit;
  bool higher_is_better = true;
};

struct Paragraph {
  std::string text;
  Tint tint = Tint::none;
  Owner device;
  Others others;
};

/// A line for each item, which a terminal never wraps.
struct List {
  std::vector<Paragraph> items;
};

struct Table {
  struct Cell {
    std::string text;
    Tint tint = Tint::none;
    std::string aside;  ///< Smaller, after the text. In a heading, it stands for the text on a terminal.
    std::optional<double> value;  ///< Unrounded, for programs.
    std::optional<double> heat;   ///< 0 to 1, in a heat map.
    Owner device;                 ///< In a heading, of the column; elsewhere, one of the row's.
    Quantity quantity;
    std::optional<std::array<double, 2>> interval;
    /// Of a result's value, in which `text` is written. A section gives the cells of a row the same.
    std::optional<ScaledUnit> unit;
  };
  using Row = std::vector<Cell>;

  Row heading;
  std::vector<Row> rows;
  size_t text_columns = 1;  ///< Those after them hold numbers.
  std::string caption;
  size_t last_text_columns = 0;  ///< Text again, after the numbers.
  /// By the index of their row. They are lines under it on a terminal, and elsewhere a last column.
  std::map<size_t, std::vector<std::string>> remarks;
  Owner device;
  Others others;
  std::string footnote;
  /// It has headline figures, and compares each column with the first unless there is a baseline.
  bool is_side_by_side = false;

  bool holds_numbers(size_t column) const {
    return column >= text_columns && column + last_text_columns < heading.size();
  }
  /// The same table, with its remarks, if it has any, as a column.
  Table with_remarks_column() const;
  /// The same table, with the rows' units, if they have any, as a column.
  Table with_unit_column() const;
  void drop_empty_columns();
  /// One for each row, or for the whole of a heat map.
  void scale_units();
};

struct Chart {
  struct Point {
    double x;  ///< For bars, an index in `rows`.
    double y;
    double low = y;
    double high = y;
    std::string label;  ///< On a bar, it says that the value rests on a part of its cases.
    Quantity quantity;
  };
  /// It stands in the place of a point.
  struct Failure {
    double x;
    std::string label;
  };
  struct Series {
    std::string name;  ///< If empty, it is not in the legend.
    size_t colour = 0;
    size_t pattern = 0;  ///< Tells series of one colour apart.
    bool joined = true;
    std::vector<Point> points;
    Owner device;
    std::vector<Failure> failures;
  };

  std::string title;
  std::string value_label;  ///< It may begin with the points' unit, which is then scaled.
  /// The names of the groups of bars, or else empty for curves over `x_label`.
  std::vector<std::string> rows;
  std::string x_label;
  std::vector<std::string> x_names;  ///< If not empty, x is an index in it.
  bool log_x = false;
  bool log_value = false;
  std::optional<double> base;  ///< Where bars begin, if not at the end of the scale.
  bool x_in_bytes = false;
  std::vector<Series> series;
  Others others;

  /// What the values are drawn in. Its name is the whole label of their axis.
  ScaledUnit drawn_unit() const;
};

/// What one physical device achieved.
struct Overview {
  struct Figure {
    std::string name;
    Table::Cell cell;                      ///< With the device that measured it.
    std::optional<double> share_of_limit;  ///< 1 is all of it.
    std::string note;                      ///< Such as the work per joule.
  };

  std::string name;
  std::vector<size_t> devices;  ///< One for each backend.
  /// Its other backends. If there are any, it is only for the page, while the reader hides them.
  std::vector<size_t> hidden_devices;
  std::vector<std::string> facts;  ///< Such as the driver and the date.
  std::vector<Figure> figures;
  std::vector<Figure> scores;
  List remarks;  ///< Such as what failed.
};

/// An overview's scores on one line: `scores: overall 1006*, memory 998; *partial`.
std::string scores_text(const Overview& overview);

struct Section {
  std::string title;  ///< If empty, it has no heading.
  int level = 2;
  std::vector<std::variant<Paragraph, List, Table, Chart, Overview>> blocks;
  bool folded = false;  ///< In Markdown and HTML, it is closed until the reader opens it.
  std::string anchor;   ///< Such as a benchmark's id. If empty, the page makes one of the title.

  void say(std::string text, Tint tint = Tint::none, Owner device = {}) {
    blocks.emplace_back(Paragraph{std::move(text), tint, device});
  }
  void add(List list) {
    if (!list.items.empty()) blocks.emplace_back(std::move(list));
  }
  void add(Table table);
  void add(Chart chart);
};

struct Document {
  std::string title;
  std::vector<Section> sections;
  int level = 1;  ///< Of the title in Markdown, which may be meant to stand inside another page.
  std::vector<std::string> devices;  ///< Their labels. A device's index is also its colour.
  Owner baseline;                    ///< Until the reader of the page chooses another.

  void add(Section section) {
    if (!section.blocks.empty()) sections.push_back(std::move(section));
  }
};

// Only HTML has the charts. The tables beside them hold the same figures.
std::string document_text(const Document& document, const Screen& screen);
std::string document_markdown(const Document& document);
std::string document_html(const Document& document);

/// A picture with its own white ground, title and legend, which needs no script and no font of its own.
std::string chart_svg(const Chart& chart);

/// Text that stays text in a paragraph or a table's cell.
std::string markdown(std::string_view text);

/// The files of one folder, by name: `report.md`, and an SVG for each chart that it shows.
std::map<std::string, std::string> illustrated_markdown(const Document& document);

}  // namespace clgauge
