#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare.hpp"
#include "os/machine.hpp"
#include "report/writers.hpp"
#include "runner/setup/options.hpp"

namespace clgauge {

/// When several apply, the first of 2, 3, 4, 1, 5 and 0 wins.
enum class Exit { ok = 0, regression = 1, bad_input = 2, failure = 3, incomplete = 4, inconclusive = 5 };

struct DevicesOptions {
  bool json = false;
  Seconds timeout = default_timeout;
};
Exit devices_command(const DevicesOptions& options);

struct ListOptions {
  RunOptions run;
  bool json = false;
  bool markdown = false;
};
Exit list_command(ListOptions options);

struct CompareOptions {
  Criteria criteria;
  std::filesystem::path known_file;
  Writer<RunComparison> write = writer_named<RunComparison>("text");
  Writer<Checklist> write_alone = writer_named<Checklist>("text");  ///< A run that has no baseline.
};
/// Prints the comparison of two runs, and returns its exit code.
Exit report_comparison(const Results& old_run, const Results& new_run, const CompareOptions& options);
Exit compare_command(const std::string& old_file, const std::string& new_file, const CompareOptions& options);

Exit run_command(RunOptions options, const CompareOptions& compare);

struct AbOptions {
  RunOptions run;
  os::Environment a;
  os::Environment b;
  CompareOptions compare;
};
Exit ab_command(const AbOptions& options);

struct TuneOptions {
  RunOptions run;
  Seconds budget{10};
};
Exit tune_command(TuneOptions options);

struct ReportOptions {
  std::vector<std::string> files;
  std::vector<std::string> devices;
  std::optional<std::string> relative_to;
  std::vector<std::string> with;
  std::optional<std::string> title;
  Writer<RunSet> write = nullptr;  ///< Null to go by the ending of `output`.
  std::optional<std::string> output;
};
Exit report_command(const ReportOptions& options);

struct ShareOptions {
  std::string file;
  std::string output;
};
Exit share_command(const ShareOptions& options);

struct FleetOptions {
  std::vector<std::string> files;
  double threshold_percent = 5;
  Writer<FleetVerdict> write = writer_named<FleetVerdict>("text");
};
Exit fleet_command(const FleetOptions& options);

struct CheckOptions {
  std::vector<std::string> devices;
  Seconds duration{60};
  double memory_percent = 80;
  std::optional<uint64_t> cards;
  std::optional<std::string> expect;
  double threshold_percent = 10;
  Writer<HealthVerdict> write = writer_named<HealthVerdict>("text");
  std::optional<std::string> output;
};
Exit check_command(const CheckOptions& options);

struct HistoryOptions {
  std::vector<std::string> files;
  double threshold_percent = 2;
  Writer<HistoryFindings> write = writer_named<HistoryFindings>("text");
  std::optional<std::string> output;
};
Exit history_command(const HistoryOptions& options);

struct RecordOptions {
  std::vector<std::string> program;
  std::string output;
  uint64_t limit_bytes = 1 << 30;
};
/// Its exit code is the program's, unless that is 0 and the recording is empty or has lost something.
Exit record_command(const RecordOptions& options);

/// By command and option, the name of its argument in the help; empty for a flag. The option "" is the
/// positional one.
using Grammar = std::map<std::string, std::map<std::string, std::string>>;
/// For the shells' completion: prints what the last of a command line's words may become. If that is a file,
/// it prints nothing.
Exit complete_command(const Grammar& grammar, const std::vector<std::string>& words);

/// What clgauge does in a window of its own with no arguments: `run`, and a report beside the results.
Exit double_click_command();

/// Writes to stdout.
void print(const std::string& text);
/// Writes to stderr.
void print_message(const std::string& text);

/// Colour on a terminal, unless NO_COLOR is set.
Screen screen_of(std::FILE* stream);

// Options' arguments as values. Each function throws InputError, with the option's name, for a bad one.
Shard shard_in(const std::string& text);
CasePattern exclusion_in(const std::string& text);
std::filesystem::path kernel_dir_in(const std::string& text);
void add_tag(std::map<std::string, std::string>& tags, const std::string& text);
/// `--a` takes every word up to the next option, so a word with no `=` after its variables is a pattern.
os::Environment variables_in(const std::string& option, const std::vector<std::string>& words,
                             std::vector<std::string>& patterns);

}  // namespace clgauge
