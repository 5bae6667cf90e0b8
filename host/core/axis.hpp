#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/case.hpp"

namespace clgauge {

/// One dimension of a benchmark, and the values that it accepts.
struct Axis {
  struct Range {
    int64_t min;
    int64_t max;
    int64_t multiple = 1;
  };

  std::string name;
  Value usual;  ///< The value where neither a suite nor the user gives one.
  std::optional<Range> range;
  std::vector<Value> choices;
  bool in_bytes = false;
  bool hidden_when_usual = false;

  static Axis count(std::string name, int64_t usual, Range range);
  /// The axis `bytes`, in whole elements of `element_bytes`.
  static Axis bytes(std::string_view usual, int64_t element_bytes);
  /// The first choice is the usual one.
  static Axis choice(std::string name, std::vector<Value> choices);
  /// `timing`: the kernel alone, or the total with allocation and transfers. The harness does the rest.
  static Axis timing();

  static Axis kernel_parameter(std::string name);

  /// The same axis, left out of labels while it has its usual value.
  Axis quiet() const;

  /// Reads `V1,V2,...`, where an item may be a series: `1..33`, `0..64+16` or `4KiB..1GiB*4`.
  /// Throws InputError with what is allowed.
  std::vector<Value> parse(std::string_view list) const;
  bool accepts(const Value& value) const;
  std::string text_of(const Value& value) const;
  /// "1 to 65536" or "fp32, fp64".
  std::string allowed() const;
};

}  // namespace clgauge
