#pragma once

#include "report/document/document.hpp"
#include "results/result.hpp"

namespace clgauge {

/// Fills a table of verdicts. Generated cases that ended alike share the row of the first.
class CaseRows {
 public:
  explicit CaseRows(Table& table) : table_(&table) {}

  /// A row begins with the verdict, the device and the case.
  void add(const Result& result, bool is_generated, Table::Row row, std::vector<std::string> remarks);

 private:
  struct Group {
    size_t row;
    std::vector<std::string> others;
  };

  Table* table_;
  std::map<std::vector<std::string>, Group> groups_;
};

}  // namespace clgauge
