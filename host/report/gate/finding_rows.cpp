#include "report/gate/finding_rows.hpp"

namespace clgauge {

void FindingRows::add(const Result& result, Table::Row row, std::vector<std::string> remarks) {
  constexpr std::string_view opening = "likewise ";
  const size_t next = table_->rows.size();
  const size_t own = !result.finding
                         ? next
                         : rows_
                               .try_emplace({row[0].text, row[1].text, std::string(to_string(result.status)),
                                             result.finding->construct},
                                            next)
                               .first->second;
  if (own == next) {
    table_->rows.push_back(std::move(row));
    // Even if they are empty, so that a Markdown table always has the same columns.
    table_->remarks[own] = std::move(remarks);
    return;
  }
  std::vector<std::string>& earlier = table_->remarks[own];
  const std::string details = row[2].text.substr(row[2].text.find(' ') + 1);
  if (!earlier.empty() && earlier.back().starts_with(opening)) {
    earlier.back() += ", " + details;
  } else {
    earlier.push_back(std::string(opening) + details);
  }
}

}  // namespace clgauge
