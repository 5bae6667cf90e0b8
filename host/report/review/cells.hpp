#pragma once

// Results as the cells of tables and the points of charts.

#include "analysis/scores.hpp"
#include "report/document/document.hpp"

namespace clgauge {

/// The heading of a device's column.
Table::Cell heading_of(const DeviceRun& device_run);
/// The first cell of a device's row.
Table::Cell name_of(const DeviceRun& device_run);
Table::Cell status_cell(Status status);
/// One of the device run's results: its value with its noise, or else its status. Null gives an empty cell.
Table::Cell cell_of(const DeviceRun& device_run, const Result* result);
Chart::Point point_of(double x, const DeviceRun& device_run, const Result& result);
/// One of `scores.summaries` or of `scores.of_fields`. It is empty if there is no such score.
Table::Cell score_cell(const Scores& scores, const std::string& name, bool is_summary);
/// A series in the device's colour.
Chart::Series series_of(const DeviceRun& device_run, const std::string& suffix = "", size_t pattern = 0);

/// `1.04×`, `37×`.
std::string times_text(double ratio);
Table::Cell ratio_cell(std::optional<double> ratio);
/// The ratio, or the failure that takes its place. It is marked if it rests on fewer than `all_cases`.
Table::Cell ratio_cell(const SpeedRatio& ratio, size_t all_cases = 0);
/// `71.2 GFLOP/J`; empty if it is not known.
std::string efficiency_text(const Result& result);
/// A case's label without its benchmark; empty if that is all.
std::string case_details(const BenchmarkTable& benchmarks, const Case& bench_case);
/// What did the work: `plain OpenCL`, `tensor cores`, `cuBLAS`.
std::string kernel_text(const Case& bench_case);
/// `commit=4f2a, machine=lab`.
std::string tags_text(const RunInfo& run);

/// A table with a column for each of the devices, whose cells are given by row and by the device's number.
class DeviceTable {
 public:
  explicit DeviceTable(const RunSet& run_set) : run_set_(&run_set) {}
  /// Rows keep the order in which they are first named.
  void set(const std::string& row, const DeviceRun& device_run, Table::Cell cell);
  Table table(const std::string& corner) const;

 private:
  const RunSet* run_set_;
  std::vector<std::string> names_;
  std::map<std::string, std::map<size_t, Table::Cell>> rows_;
  std::set<size_t> columns_;
};

/// Bars for the numbers in a table, with a series for each column.
Chart bars_of(const Table& table, std::string title, std::string value_label);
/// The same for ratios, on a logarithmic scale from 1.
Chart ratio_bars_of(const Table& table, std::string title, std::string value_label);
/// Adds the chart unless it has a single mark.
void add_chart(Section& section, Chart chart);

}  // namespace clgauge
