#include "report/ranking_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/summary.hpp"
#include "results/ranking.hpp"

namespace clgauge {
namespace {

TextTable::Row ranking_row(const Ranking::Entry& entry, const BenchmarkTable& benchmarks) {
  const auto times = [](std::optional<double> ratio) {
    return TextTable::Cell{ratio ? times_text(*ratio) : "", Tint::none, true};
  };
  std::string name = entry.candidate;
  for (const auto& [macro, value] : entry.settings) name += fmt::format(" {}={}", macro, to_string(value));
  TextTable::Cell verdict{entry.is_reference ? "" : "right on every size", Tint::good};
  if (const auto& obstacle = entry.obstacle) {
    const std::string size = benchmarks.params_label(benchmarks.problem_of(obstacle->bench_case));
    verdict = {
        fmt::format("{}{}{}: {}", to_string(obstacle->status), size.empty() ? "" : " at " + size,
                    obstacle->device == entry.device ? "" : " on " + obstacle->device, obstacle->message),
        tint_of(obstacle->status)};
  }
  return {{entry.rank ? std::to_string(*entry.rank) : "", Tint::bold, true},
          {name},
          {entry.device, Tint::dim},
          times(entry.over_reference),
          times(entry.over_best),
          {entry.share_of_roofline ? fmt::format("{:.0f}%", 100 * *entry.share_of_roofline) : "", Tint::none,
           true},
          verdict};
}

}  // namespace

std::string rankings_text(const Results& results, const Screen& screen) {
  std::string text;
  for (const Ranking& ranking : rankings_of(results)) {
    const auto heading = [&](const char* name, std::optional<double> Ranking::Entry::* column) {
      const bool has_any = std::ranges::any_of(
          ranking.entries, [&](const auto& entry) { return (entry.*column).has_value(); });
      return TextTable::Cell{has_any ? name : "", Tint::dim, true};
    };
    TextTable table;
    table.add({{},
               {"candidate", Tint::dim},
               {"device", Tint::dim},
               heading("over reference", &Ranking::Entry::over_reference),
               heading("over best", &Ranking::Entry::over_best),
               heading("of roofline", &Ranking::Entry::share_of_roofline),
               {}});
    for (const Ranking::Entry& entry : ranking.entries) table.add(ranking_row(entry, results.benchmarks));
    text += "\n" +
            screen.paint_wrapped(
                fmt::format("{} on {}, {}", ranking.benchmark, ranking.card, counted(ranking.sizes, "size")),
                Tint::bold) +
            table.render(screen);
  }
  return text;
}

}  // namespace clgauge
