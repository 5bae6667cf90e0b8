#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clgauge {

/// Text that stays text in a paragraph or a table's cell.
std::string markdown(std::string_view text);
/// A line of a table, from plain text.
std::string markdown_row(const std::vector<std::string>& cells);

}  // namespace clgauge
