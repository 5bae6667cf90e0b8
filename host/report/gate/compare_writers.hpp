#pragma once

#include <string>

#include "analysis/compare.hpp"
#include "report/text_table.hpp"

namespace clgauge {

class JsonOut;
void fields(const JsonOut& out, const Change& change);

std::string comparison_text(const RunComparison& comparison, const Screen& screen);
std::string comparison_markdown(const RunComparison& comparison);
std::string comparison_json(const RunComparison& comparison);
/// With `strict`, an inconclusive case is a failure.
std::string comparison_junit(const RunComparison& comparison, bool strict);

/// `-5.1% (-5.6 to -4.6)`; empty for a case that was not measured twice.
std::string change_text(const CaseVerdict& pair);
/// Its value with the unit, or its status.
/// With the other side, both are in one unit.
std::string side_text(const Result* result, bool sustained = false, const Result* other = nullptr);
/// The case's label, which says so if the figures beside it are sustained ones.
std::string case_text(const CaseVerdict& pair);
/// `3.1 -> 5.0`.
std::string values_text(const Change& change);
/// What keeps a comparison from passing, apart from its cases.
std::vector<std::string> obstacles(const RunComparison& comparison);

}  // namespace clgauge
