#pragma once

#include <map>
#include <set>
#include <string>

#include "base/json.hpp"

namespace clgauge::user {

/// The axes and parameters that a manifest's expressions may name, with their values in one case.
class Names {
 public:
  explicit Names(std::map<std::string, int64_t> values = {}) : values_(std::move(values)) {}

  /// A number, or an expression with `+ - * / %`, `ceil`, `min` and `max`. It rejects anything else.
  double number(const JsonIn& in);
  /// The same, which must be whole and in this range.
  size_t size(const JsonIn& in, size_t least, size_t most);

  /// By all the expressions so far.
  std::set<std::string> used;

 private:
  double evaluate(const std::string& text);

  std::map<std::string, int64_t> values_;
};

}  // namespace clgauge::user
