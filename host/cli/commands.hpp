#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clgauge {

struct Results;

/// When several apply, the first of 2, 3, 4, 1, 5 and 0 wins.
enum class Exit { ok = 0, regression = 1, bad_input = 2, failure = 3, incomplete = 4, inconclusive = 5 };

constexpr double default_timeout_seconds = 120;

struct DevicesOptions {
  bool json = false;
  double timeout_seconds = default_timeout_seconds;
};
Exit devices_command(const DevicesOptions& options);

struct ListOptions {
  std::vector<std::string> patterns;
  std::optional<std::string> suite;
  bool json = false;
  bool markdown = false;
};
Exit list_command(const ListOptions& options);

struct CompareOptions {
  double threshold_percent = 3;
  bool strict = false;
  std::string format = "text";
};
/// Prints the comparison of two runs, and returns its exit code.
Exit report_comparison(const Results& old_run, const Results& new_run, const CompareOptions& options);
Exit compare_command(const std::string& old_file, const std::string& new_file, const CompareOptions& options);

struct RunOptions {
  std::vector<std::string> patterns;
  std::vector<std::string> devices;
  std::optional<std::string> suite;
  std::vector<std::string> settings;
  std::vector<std::string> variants;
  std::optional<uint64_t> rounds;
  std::optional<uint64_t> seed;
  double timeout_seconds = default_timeout_seconds;
  std::string input;
  std::string mpi_launcher;
  std::string kernel_dir;
  std::string dump_dir;
  std::string tuning;
  double sustain_seconds = 0;
  std::optional<std::string> output;
  bool resume = false;
  std::optional<std::string> baseline;
  CompareOptions compare;
};
Exit run_command(const RunOptions& options);

struct AbOptions {
  RunOptions run;
  std::vector<std::string> a;  ///< NAME=VALUE.
  std::vector<std::string> b;
};
Exit ab_command(const AbOptions& options);

struct TuneOptions {
  RunOptions run;
  double budget_seconds = 10;
};
Exit tune_command(const TuneOptions& options);

struct ReportOptions {
  std::vector<std::string> files;
  std::optional<std::string> output;
};
Exit report_command(const ReportOptions& options);

struct FleetOptions {
  std::vector<std::string> files;
  double threshold_percent = 5;
  std::string format = "text";
};
Exit fleet_command(const FleetOptions& options);

/// Writes to stdout.
void print(const std::string& text);

}  // namespace clgauge
