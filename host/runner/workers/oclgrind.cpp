#include "runner/workers/oclgrind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "base/containers.hpp"
#include "base/text.hpp"

namespace clgauge::oclgrind {
namespace {

/// Oclgrind follows `#line` for a report's number, and not for the text that it quotes.
std::string line_of(const std::vector<KernelSource>& sources, const std::string& file, size_t wanted) {
  const std::regex directive(R"re(#line (\d+) "(.*)")re");
  for (const KernelSource& source : sources) {
    std::string current;
    size_t number = 1;
    for (const std::string& line : split(source.text, '\n')) {
      if (std::smatch found; line.starts_with("#line") && std::regex_search(line, found, directive)) {
        number = std::stoul(found[1]);
        current = found[2];
      } else if (number++ == wanted && current == file) {
        return trimmed(line);
      }
    }
  }
  return "";
}

}  // namespace

void configure(os::Environment& environment) {
  environment.emplace("OCLGRIND_DATA_RACES", "1");
  environment.emplace("OCLGRIND_MAX_ERRORS", "8");
}

// A report is a heading, and then lines that begin with a tab.
bool has_report(const std::string& printed) { return printed.find("\n\tKernel:") != std::string::npos; }

void condemn(Outcome& outcome, const std::string& printed, const std::vector<KernelSource>& sources) {
  const std::vector<std::string> lines = split(printed, '\n');
  const auto heading = std::ranges::adjacent_find(
      lines, [](const std::string&, const std::string& next) { return next.starts_with("\tKernel:"); });
  const std::regex place(R"(\tAt line (\d+) \(column \d+\) of (.*):)");
  std::vector<std::string> places;
  for (auto line = heading + 1; line != lines.end() && line->starts_with('\t'); ++line) {
    if (std::smatch found; std::regex_match(*line, found, place)) {
      add_once(places, fmt::format("{}:{} `{}`", found.str(2), found.str(1),
                                   line_of(sources, found[2], std::stoul(found[1]))));
    }
  }
  // It gives up on some of what LLVM makes of a sound kernel.
  const bool gave_up = heading != lines.begin() && std::prev(heading)->starts_with("OCLGRIND FATAL ERROR");
  outcome.status = gave_up ? Status::unsupported : Status::wrong;
  outcome.message = "Oclgrind: " + std::regex_replace(*heading, std::regex(" address 0x[0-9a-f]+"), "") +
                    (places.empty() ? "" : ", in " + join(places, " and "));
  outcome.log = trimmed(printed);
  outcome.rounds.clear();
  outcome.unchecked = false;
}

}  // namespace clgauge::oclgrind
