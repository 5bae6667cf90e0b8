#include "results/installed_files.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "results/json_file.hpp"
#include "results/result_fields.hpp"
#include "results/results_file.hpp"

namespace clgauge {
namespace {

constexpr size_t asset_limit_mib = 16;

/// Of the .json files in a folder of data/, without that ending.
std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(paths::data() / folder)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

const BenchmarkTable& released_benchmarks() {
  static const BenchmarkTable released = [] {
    BenchmarkTable table;
    load_json(paths::data() / "benchmarks-0.1.0.json", "clgauge-benchmarks", 1,
              [&](const JsonIn& root) { root.required("benchmarks", table); });
    return table;
  }();
  return released;
}

Results load_reference_run(const std::string& suite) {
  return load_results(paths::data() / "reference" / (suite + ".json"));
}

std::filesystem::path card_file(const std::string& name) {
  const std::vector<std::string> names = names_in("cards");
  const std::string wanted = lower_case(name);
  if (std::ranges::count(names, wanted) == 0) {
    throw InputError("--with: there is no card named '" + printable(name) +
                     "'. The cards are: " + join(names, ", "));
  }
  return paths::data() / "cards" / (wanted + ".json");
}

std::vector<Results> load_cards() {
  std::vector<Results> cards;
  for (const std::string& name : names_in("cards")) cards.push_back(load_results(card_file(name)));
  return cards;
}

std::vector<std::string> shipped_cards() { return names_in("cards"); }
std::vector<std::string> shipped_suites() { return names_in("suites"); }

bool is_shipped_suite(const std::string& name) { return std::ranges::count(names_in("suites"), name) > 0; }

std::string read_report_asset(const std::string& name) {
  return os::read_file(paths::data() / "report" / name, asset_limit_mib);
}

std::string read_chart_library() { return os::read_file(paths::chart_library(), asset_limit_mib); }

}  // namespace clgauge
