#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "results/case.hpp"

namespace clgauge {

/// One dimension of a benchmark, and the values that it accepts.
struct Axis {
  struct Range {
    int64_t min;
    int64_t max;
    int64_t multiple = 1;
  };

  std::string name;
  Value default_value;  ///< Where neither a suite nor the user gives one.
  std::optional<Range> range;
  std::optional<std::array<double, 2>> reals;  ///< Any number from the first to the second.
  size_t longest_text = 0;                     ///< If not 0, any UTF-8 text of up to this many bytes.
  std::vector<Value> choices;
  bool in_bytes = false;
  bool hidden_when_default = false;
  bool is_macro = false;
  bool numbers_cases = false;

  static Axis count(std::string name, int64_t default_value, Range range);
  /// The number of a generated case. Reports give all of them one line.
  static Axis number(std::string name);
  /// The axis `bytes`, in whole elements of `element_bytes`.
  static Axis bytes(std::string_view default_value, int64_t element_bytes);
  /// A count that is written in units of bytes.
  static Axis size(std::string name, std::string_view default_value, Range range);
  static Axis real(std::string name, Value default_value, double min, double max);
  /// Its values are literal: never split at commas, trimmed or read as numbers.
  static Axis text(std::string name, std::string default_value, size_t longest);
  /// The first choice is the default.
  static Axis choice(std::string name, std::vector<Value> choices);
  /// `timing`: the kernel alone, or the total with allocation and transfers. The harness does the rest.
  static Axis timing();

  static Axis kernel_parameter(std::string name);
  /// A macro of a user's kernel. Its values reach the compiler as they were spelt.
  static Axis macro(std::string name);

  Axis with_default(Value value) const;
  /// The same axis, left out of labels while it has its default.
  Axis quiet() const;
  /// The same axis, with a further value.
  Axis or_else(Value value) const;

  /// Reads `V1,V2,...`, where an item may be a series: `1..33`, `0..64+16`, `4KiB..1GiB*4` or `1..cores*2`.
  /// Throws InputError with what is allowed.
  std::vector<Value> parse(std::string_view list) const;
  bool accepts(const Value& value) const;
  std::string text_of(const Value& value) const;
  /// "1 to 65536" or "fp32, fp64".
  std::string allowed() const;
};

}  // namespace clgauge
