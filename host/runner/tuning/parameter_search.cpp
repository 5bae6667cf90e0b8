#include "runner/tuning/parameter_search.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace clgauge {
namespace {

/// A smaller gain within one process is as likely to be noise.
constexpr double least_gain = 1.005;

/// Parameters to double (true) or to halve.
using Move = std::map<std::string, bool>;

std::vector<Move> moves_among(const KernelParameters& parameters) {
  std::vector<Move> moves;
  for (const auto& [name, value] : parameters) moves.insert(moves.end(), {{{name, true}}, {{name, false}}});
  // Tiles and work-groups are products of two parameters, and often only those can change together.
  for (size_t singles = moves.size(), i = 0; i < singles; ++i) {
    for (size_t j = i / 2 * 2 + 2; j < singles; ++j) moves.push_back({*moves[i].begin(), *moves[j].begin()});
  }
  return moves;
}

/// The nearest setting to `from` that has not been tried, by a breadth-first search.
std::optional<KernelParameters> nearest_untried(const ParameterLists& lists, const KernelParameters& from,
                                                const std::set<KernelParameters>& tried) {
  std::set<KernelParameters> seen{from};
  for (std::deque<KernelParameters> queue{from}; !queue.empty(); queue.pop_front()) {
    for (const auto& [name, values] : lists) {
      for (const int64_t value : values) {
        KernelParameters next = queue.front();
        next[name] = value;
        if (!tried.contains(next)) return next;
        if (seen.insert(next).second) queue.push_back(next);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

KernelParameters search_lists(const ParameterLists& lists, double speed,
                              const std::function<Trial(const KernelParameters&)>& attempt,
                              const std::function<bool()>& has_time) {
  KernelParameters first;
  for (const auto& [name, values] : lists) first[name] = values.front();
  KernelParameters best = first;
  std::set<KernelParameters> tried{first};
  while (has_time()) {
    const auto next = nearest_untried(lists, best, tried);
    if (!next) break;
    tried.insert(*next);
    const double its_speed = attempt(*next).speed;
    if (its_speed <= least_gain * speed) continue;
    speed = its_speed;
    best = *next;
  }
  return best == first ? KernelParameters{} : best;
}

KernelParameters search_parameters(KernelParameters best_changes, Trial best,
                                   const std::function<Trial(const KernelParameters&)>& attempt,
                                   const std::function<bool()>& has_time) {
  if (best.speed == 0) return best_changes;
  std::set<KernelParameters> tried{best.all};
  const auto gains = [&](const Move& move) {
    KernelParameters changes = best_changes;
    KernelParameters expected = best.all;
    for (const auto& [name, doubles] : move) {
      changes[name] = expected[name] = doubles ? 2 * expected[name] : expected[name] / 2;
    }
    if (std::ranges::any_of(changes, [](const auto& change) { return change.second == 0; }) ||
        !tried.insert(expected).second) {
      return false;
    }
    Trial trial = attempt(changes);
    if (trial.speed < least_gain * best.speed) return false;
    best = std::move(trial);
    best_changes = changes;
    return true;
  };

  const auto moves = moves_among(best.all);
  for (size_t i = 0; i < moves.size() && has_time();) {
    bool gained = false;
    while (has_time() && gains(moves[i])) gained = true;
    i = gained ? 0 : i + 1;
  }
  return best_changes;
}

}  // namespace clgauge
