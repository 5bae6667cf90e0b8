#include "runner/plan/suite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "os/paths.hpp"
#include "results/json_file.hpp"
#include "results/older_files.hpp"
#include "results/result_fields.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

/// A list, or one value that stands for a list of one.
std::vector<std::string> read_list(const JsonIn& in) {
  std::vector<std::string> texts;
  const auto add = [&](const JsonIn& item) {
    Value value;
    item.read(value);
    texts.push_back(to_string(value));
  };
  if (in.is_array()) {
    in.each_item(add);
  } else {
    add(in);
  }
  if (texts.empty()) in.reject("must not be empty");
  return texts;
}

Suite::Entry read_entry(const JsonIn& in) {
  Suite::Entry entry{.patterns = read_list(in.at("benchmarks"))};
  in.optional("preset", entry.preset);
  if (std::ranges::find(preset_names, entry.preset) == preset_names.end()) {
    in.at("preset").reject("is not a preset. " +
                           suggest(entry.preset, {preset_names.begin(), preset_names.end()}));
  }
  if (const auto variants = in.find("variants")) entry.variants = read_list(*variants);
  if (const auto settings = in.find("set")) {
    settings->each_member(
        [&](const std::string& name, const JsonIn& values) { entry.settings[name] = read_list(values); });
  }
  return entry;
}

void warn_of_unknown_fields(const JsonIn& in, const std::string& place, const std::vector<std::string>& known,
                            Suite& suite) {
  in.each_member([&](const std::string& name, const JsonIn&) {
    if (std::ranges::find(known, name) != known.end()) return;
    (nearest_names(name, known).empty() ? suite.warnings : suite.misspellings)
        .push_back(fmt::format("{}: the unknown field {}.{} is ignored. {}", suite.name, place, name,
                               suggest(name, known)));
  });
}

fs::path find_file(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const auto& file : fs::directory_iterator(paths::data() / "suites")) {
    if (file.path().stem() == name_or_path) return file.path();
    names.push_back(file.path().stem().string());
  }
  std::error_code unreadable;
  if (name_or_path.find_first_of("/.") == std::string::npos && !fs::exists(name_or_path, unreadable)) {
    throw InputError("no suite or file is called '" + printable(name_or_path) + "'. " +
                     suggest(name_or_path, names));
  }
  return name_or_path;
}

}  // namespace

Suite load_suite(const std::string& name_or_path) {
  Suite suite{.name = name_or_path, .file = find_file(name_or_path)};
  if (name_or_path != "check") suite.kind = kind_by_name(name_or_path);
  load_json(suite.file, "clgauge-suite", 1, [&](const JsonIn& root) {
    warn_of_unknown_fields(
        root, "", {"format", "version", "description", "kind", "rounds", "sample_seconds", "cases"}, suite);
    root.optional("description", suite.description);
    root.optional("kind", suite.kind);
    if (suite.kind == SuiteKind::check) root.at("kind").reject("is only for the results of clgauge check");
    root.optional("rounds", suite.rounds);
    if (suite.rounds < 1 || suite.rounds > most_rounds) {
      root.at("rounds").reject("must be 1 to " + std::to_string(most_rounds));
    }
    root.optional("sample_seconds", suite.sample_seconds);
    if (suite.sample_seconds < 0 || suite.sample_seconds > 60) {
      root.at("sample_seconds").reject("must be 0 to 60");
    }
    root.at("cases").each_item([&](const JsonIn& entry) {
      warn_of_unknown_fields(entry, fmt::format(".cases[{}]", suite.entries.size()),
                             {"benchmarks", "preset", "variants", "set"}, suite);
      suite.entries.push_back(read_entry(entry));
    });
    if (suite.entries.empty()) root.at("cases").reject("must not be empty");
    const auto is_quick = [](const Suite::Entry& entry) { return entry.preset == "quick"; };
    if (!root.find("kind") && suite.kind == SuiteKind::standard &&
        std::ranges::all_of(suite.entries, is_quick))
      suite.kind = SuiteKind::quick;
  });
  return suite;
}

}  // namespace clgauge
