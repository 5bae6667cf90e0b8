#pragma once

// The files that come with clgauge, as analysis and writers need them.

#include <filesystem>
#include <string>

#include "results/result.hpp"

namespace clgauge {

/// The benchmarks of release 0.1.0, whose results files do not describe them.
const BenchmarkTable& released_benchmarks();
/// The run of `quick` or `standard` that scores are measured against.
Results load_reference_run(const std::string& suite);
/// The file of data/cards that has this name. Throws InputError, with the nearest names, if there is none.
std::filesystem::path card_file(const std::string& name);
/// All of them.
std::vector<Results> load_cards();
/// Whether the name is that of a suite in data/suites, and not a user's file.
bool is_shipped_suite(const std::string& name);
/// Their names.
std::vector<std::string> shipped_suites();
std::vector<std::string> shipped_cards();
/// A file of data/report.
std::string read_report_asset(const std::string& name);
/// Chart.js.
std::string read_chart_library();

}  // namespace clgauge
