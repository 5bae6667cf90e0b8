#pragma once

#include "report/document/document.hpp"
#include "results/result.hpp"

namespace clgauge {

/// Gives one row of a table to the failures that were reduced to the same construct.
class FindingRows {
 public:
  explicit FindingRows(Table& table) : table_(&table) {}

  /// Adds the result's row, or names the case under an earlier row. A row begins with the verdict, the device
  /// and the case.
  void add(const Result& result, Table::Row row, std::vector<std::string> remarks);

 private:
  Table* table_;
  std::map<std::vector<std::string>, size_t> rows_;
};

}  // namespace clgauge
