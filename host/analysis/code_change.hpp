#pragma once

// Whether a change of speed is the compiler's doing.

#include "results/result.hpp"

namespace clgauge {

struct CodeChange {
  enum class Kind { unknown, same, changed } kind = Kind::unknown;
  std::string text;  ///< Empty if it is unknown.
};

std::string_view to_string(CodeChange::Kind kind);

/// `same_driver` if nothing that the runs say of their drivers differs, and `same_version` if their versions
/// agree.
CodeChange code_change(const Result& before, const Result& after, bool same_driver, bool same_version);

}  // namespace clgauge
