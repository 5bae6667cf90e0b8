#pragma once

#include "report/text_table.hpp"
#include "results/result.hpp"

namespace clgauge {

/// A table for each of a user's problems on each card; empty if the run has none.
std::string rankings_text(const Results& results, const Screen& screen);

}  // namespace clgauge
