// The scripts in data/completion ask clgauge itself, so they know the benchmarks and devices of the day.

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "core/catalogue.hpp"
#include "results/installed_files.hpp"
#include "runner/workers/discovery.hpp"

namespace clgauge {
namespace {

using Words = std::vector<std::string>;

Words patterns() {
  Words names;
  for (const Benchmark* benchmark : Catalogue::built_in().listed()) {
    add_once(names, benchmark->id.substr(0, benchmark->id.find('.')));
    names.push_back(benchmark->id);
  }
  return names;
}

Words variants() {
  Words names;
  for (const Benchmark* benchmark : Catalogue::built_in().listed()) {
    for (const Variant& variant : benchmark->variants) add_once(names, variant.name);
  }
  return names;
}

Words devices() {
  Words names{"all"};
  for (const Target& target : discover(backend_names(), os::environment(), Seconds{10}).targets) {
    add_once(names, target.info.backend);
    names.push_back(target.info.id);
  }
  return names;
}

Words candidates(const Grammar& grammar, Words before, const std::string& typed) {
  if (before.empty() || before == Words{"help"}) {
    Words commands = mapped(grammar, [](const auto& command) { return command.first; });
    if (before.empty()) commands.emplace_back("help");
    return commands;
  }
  const auto* options = find_in(grammar, before.front());
  if (options == nullptr) return {};
  const std::string& last = before.back();
  const std::string* argument = last.starts_with('-') ? find_in(*options, last) : nullptr;
  if (argument == nullptr || argument->empty()) {
    if (typed.starts_with('-')) return mapped(*options, [](const auto& option) { return option.first; });
    argument = find_in(*options, "");
  }
  if (argument != nullptr && *argument == "PATTERN") return patterns();
  if (argument != nullptr && *argument == "DEVICE") return devices();
  if (last == "--suite") return shipped_suites();
  if (last == "--with") return shipped_cards();
  return last == "--variant" ? variants() : Words{};
}

}  // namespace

Exit complete_command(const Grammar& grammar, const std::vector<std::string>& words) {
  if (words.empty()) return Exit::bad_input;
  for (const std::string& word : candidates(grammar, {words.begin(), words.end() - 1}, words.back())) {
    if (word.starts_with(words.back())) print(word + "\n");
  }
  return Exit::ok;
}

}  // namespace clgauge
