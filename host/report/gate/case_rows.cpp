#include "report/gate/case_rows.hpp"

#include "results/generated_cases.hpp"

namespace clgauge {

void CaseRows::add(const Result& result, bool is_generated, Table::Row row,
                   std::vector<std::string> remarks) {
  const size_t next = table_->rows.size();
  if (is_generated) {
    const std::vector<std::string> ending{row[0].text, row[1].text, result.bench_case.benchmark,
                                          std::string(to_string(result.status)),
                                          result.finding ? result.finding->construct : ""};
    if (Group& group = groups_.try_emplace(ending, Group{next}).first->second; group.row != next) {
      std::vector<std::string>& earlier = table_->remarks[group.row];
      if (group.others.empty()) earlier.emplace_back();
      group.others.push_back(row[2].text.substr(row[2].text.find(' ') + 1));
      earlier.back() = "likewise " + first_few(group.others, ", ");
      return;
    }
  }
  table_->rows.push_back(std::move(row));
  // Even if they are empty, so that a Markdown table always has the same columns.
  table_->remarks[next] = std::move(remarks);
}

}  // namespace clgauge
