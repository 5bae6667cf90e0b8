#include "results/results_file.hpp"

#include <algorithm>
#include <deque>
#include <fstream>
#include <future>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "results/json_file.hpp"
#include "results/older_files.hpp"
#include "results/ranking.hpp"
#include "results/result_fields.hpp"

namespace clgauge {
namespace {

constexpr std::string_view format_name = "clgauge-results";
constexpr int64_t format_version = 1;

void require_measured(const JsonIn& in, const Result& result) {
  if (result.status == Status::ok && result.rounds.empty()) in.reject("is ok, and has no rounds");
  const auto plausible = [&](const Round& round) {
    return (round.value >= 1e-100 && round.value <= 1e100) || (round.value == 0 && result.is_empty());
  };
  if (result.status == Status::ok && !std::ranges::all_of(result.rounds, plausible)) {
    in.reject("has a round whose value is not between 1e-100 and 1e100");
  }
}

void read_results(const JsonIn& root, Results& results) {
  root.required("complete", results.complete);
  root.optional("run", results.run);
  if (const auto run = root.find("run"); run && !run->find("kind"))
    results.run.kind = kind_by_name(results.run.suite);
  std::set<std::string> ids;
  root.at("devices").each_item([&](const JsonIn& item) {
    item.read(results.devices.emplace_back());
    if (!ids.insert(results.devices.back().id).second) item.reject("has the id of an earlier device");
  });
  root.optional("benchmarks", results.benchmarks);
  std::set<std::pair<std::string, Case>> cases;
  root.at("results").each_item([&](const JsonIn& item) {
    Result& result = results.results.emplace_back();
    item.read(result);
    require_measured(item, result);
    fill_in(item, result, results.benchmarks);
    if (!ids.contains(result.device)) item.reject("names a device that the file does not list");
    if (!cases.emplace(result.device, result.bench_case).second) {
      item.reject("repeats the case " + results.benchmarks.label(result.bench_case));
    }
  });
}

void replay_journal(const std::filesystem::path& path, Results& results) {
  std::ifstream lines(path);
  std::string line;
  if (!std::getline(lines, line) || line + "\n" != journal::heading(results)) return;
  // A last line with no end is one that the kill cut short.
  while (std::getline(lines, line) && !lines.eof()) {
    JsonIn::parse(line, path.string(), [&](const JsonIn& entry) {
      Result newer;
      entry.read(newer);
      require_measured(entry, newer);
      fill_in(entry, newer, results.benchmarks);
      for (Result& result : results.results) {
        // A kill between replacing the file and removing the journal leaves entries that the file has
        // overtaken.
        const bool is_behind = result.is_open() && result.rounds.size() <= newer.rounds.size();
        if (is_behind && result.device == newer.device && result.bench_case == newer.bench_case)
          result = newer;
      }
    });
  }
}

/// The .json files under a folder. Any other name stands for itself.
std::set<std::filesystem::path> files_under(const std::string& name) {
  const auto is_wanted = [](const std::filesystem::path& entry) {
    // Copying from a Mac leaves a hidden twin beside each file.
    const std::string file = lower_case(entry.filename().string());
    return (file.ends_with(".json") && !file.starts_with('.')) || std::filesystem::is_directory(entry);
  };
  try {
    return std::filesystem::is_directory(name) ? os::files_under(name, is_wanted)
                                               : std::set<std::filesystem::path>{name};
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(printable("cannot read " + name + ": " + error.code().message()));
  }
}

}  // namespace

std::string results_text(const Results& results) {
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    root.required("format", format_name);
    root.required("version", format_version);
    root.required("complete", results.complete);
    root.required("run", results.run);
    root.required("devices", results.devices);
    root.required("benchmarks", results.benchmarks);
    root.required("results", results.results);
    if (const auto rankings = rankings_of(results); !rankings.empty()) root.required("rankings", rankings);
  });
}

Results load_results(const std::filesystem::path& path) {
  Results results;
  load_json(path, format_name, format_version, [&](const JsonIn& root) { read_results(root, results); });
  if (!results.complete) replay_journal(journal::path_for(path), results);
  return results;
}

std::vector<std::filesystem::path> results_files_in(const std::vector<std::string>& names) {
  std::set<std::filesystem::path> seen;
  std::vector<std::filesystem::path> files;
  for (const auto& name : names) {
    for (const auto& file : files_under(name)) {
      std::error_code unreadable;
      const auto real = std::filesystem::canonical(file, unreadable);
      if (unreadable || seen.insert(real).second) files.push_back(file);
    }
  }
  if (files.empty() && !names.empty())
    throw InputError(printable("there is no .json file in " + join(names, ", ")));
  return files;
}

void load_each(const std::vector<std::filesystem::path>& paths,
               const std::function<void(const std::filesystem::path&, const Results&)>& use) {
  const size_t ahead = std::min<size_t>(os::core_count(), 8);
  std::deque<std::future<Results>> loading;
  for (size_t used = 0; used < paths.size(); ++used) {
    while (loading.size() < std::min(ahead + 1, paths.size() - used)) {
      loading.push_back(std::async(std::launch::async, load_results, paths[used + loading.size()]));
    }
    use(paths[used], loading.front().get());
    loading.pop_front();
  }
}

namespace journal {

std::filesystem::path path_for(const std::filesystem::path& results_file) {
  return results_file.string() + ".journal";
}

std::string heading(const Results& results) {
  return "clgauge-journal " + printable(results.run.host) + " " + printable(results.run.started) + "\n";
}

std::string entry(const Result& result) { return to_json_line(result) + "\n"; }

}  // namespace journal
}  // namespace clgauge
