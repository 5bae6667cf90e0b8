#include "results/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/statistics.hpp"
#include "results/result_fields.hpp"

namespace clgauge {
namespace {

using Entry = Ranking::Entry;
/// A variant with its settings.
using Contestant = std::pair<std::string, Params>;

Contestant contestant_of(const Case& bench_case) {
  Params settings = bench_case.params;
  std::erase_if(settings, [](const auto& param) { return !is_kernel_parameter(param.first); });
  return {bench_case.variant, settings};
}

/// The devices of each card.
std::vector<std::vector<const DeviceInfo*>> cards_of(const Results& results) {
  const bool has_card = std::ranges::any_of(
      results.devices, [](const DeviceInfo& device) { return !device.is_simulator && !device.is_host(); });
  std::vector<std::vector<const DeviceInfo*>> cards;
  for (const DeviceInfo& device : results.devices) {
    if (device.is_simulator && has_card) continue;
    const auto card = std::ranges::find_if(cards, [&](const auto& known) {
      return is_same_card(*known.front(), device) &&
             std::ranges::count(known, device.backend, &DeviceInfo::backend) == 0;
    });
    (card != cards.end() ? *card : cards.emplace_back()).push_back(&device);
  }
  return cards;
}

class Contest {
 public:
  Contest(const Results& results, const std::string& benchmark, const std::vector<const DeviceInfo*>& card)
      : table_(&results.benchmarks), is_timed_(!card.front()->is_simulator) {
    for (const Result& result : results.results) {
      if (result.bench_case.benchmark != benchmark) continue;
      const DeviceInfo& device = *std::ranges::find(results.devices, result.device, &DeviceInfo::id);
      if (device.is_simulator && is_failure(result.status))
        simulated_failures_.emplace(contestant_of(result.bench_case), &result);
      const bool is_too_large = device.is_simulator && result.status == Status::unsupported;
      if (std::ranges::count(card, &device) == 0 || is_too_large) continue;
      const Case size = table_->problem_of(result.bench_case);
      sizes_.insert(size);
      results_[contestant_of(result.bench_case)][size] = &result;
    }
  }

  size_t sizes() const { return sizes_.size(); }

  std::vector<Entry> entries() const {
    std::vector<std::pair<double, Entry>> by_speed;
    std::optional<double> reference;
    std::optional<double> best;
    for (const auto& [contestant, by_size] : results_) {
      const Result& any = *by_size.begin()->second;
      const VariantInfo* variant = table_->variant_of(any.bench_case);
      Entry entry{.candidate = contestant.first,
                  .settings = contestant.second,
                  .device = any.device,
                  .is_reference = variant != nullptr && variant->role == VariantRole::reference_kernel,
                  .obstacle = obstacle_of(contestant)};
      const double speed = entry.obstacle || !is_timed_ ? 0 : geometric_mean(by_size, &Result::speed);
      if (speed > 0) {
        const double share =
            geometric_mean(by_size, [](const Result& result) { return result.share_of_limit().value_or(0); });
        if (share > 0) entry.share_of_roofline = share;
        auto& highest = entry.is_reference ? reference : best;
        highest = std::max(highest.value_or(0), speed);
      }
      by_speed.emplace_back(speed, std::move(entry));
    }
    std::ranges::stable_sort(by_speed, std::greater{}, [](const auto& each) { return each.first; });
    std::vector<Entry> entries;
    uint64_t ranked = 0;
    for (auto& [speed, entry] : by_speed) {
      if (speed > 0 && !entry.is_reference) entry.rank = ++ranked;
      if (speed > 0 && reference) entry.over_reference = speed / *reference;
      if (speed > 0 && best) entry.over_best = speed / *best;
      entries.push_back(std::move(entry));
    }
    return entries;
  }

 private:
  using BySize = std::map<Case, const Result*>;

  static double geometric_mean(const BySize& by_size, const std::function<double(const Result&)>& figure) {
    return std::exp(mean(mapped(by_size, [&](const auto& each) { return std::log(figure(*each.second)); })));
  }

  /// A failure says more than a size that was left out.
  std::optional<Result> obstacle_of(const Contestant& contestant) const {
    if (const auto* failure = find_in(simulated_failures_, contestant)) return **failure;
    const BySize& by_size = results_.at(contestant);
    std::optional<Result> obstacle;
    for (const Case& size : sizes_) {
      const auto* result = find_in(by_size, size);
      if (result != nullptr && is_failure((*result)->status)) return **result;
      if (obstacle || (result != nullptr && (*result)->status == Status::ok)) continue;
      obstacle = result != nullptr
                     ? **result
                     : Result{{.message = "the run leaves it out"}, by_size.begin()->second->device, size};
    }
    return obstacle;
  }

  const BenchmarkTable* table_;
  bool is_timed_;
  std::set<Case> sizes_;
  std::map<Contestant, BySize> results_;
  std::map<Contestant, const Result*> simulated_failures_;
};

void write_entry(const JsonOut& out, const Entry& entry) {
  out.required("candidate", entry.candidate);
  out.required("settings", entry.settings);
  out.required("device", entry.device);
  out.required("is_reference", entry.is_reference);
  out.required("right", !entry.obstacle);
  out.required("rank", entry.rank);
  out.required("over_reference", entry.over_reference);
  out.required("over_best", entry.over_best);
  out.required("share_of_roofline", entry.share_of_roofline);
  const JsonOut obstacle = out.member("obstacle");
  if (!entry.obstacle) return;
  obstacle.required("device", entry.obstacle->device);
  obstacle.required("params", entry.obstacle->bench_case.params);
  obstacle.required("status", entry.obstacle->status);
  obstacle.required("message", entry.obstacle->message);
  obstacle.required("log", entry.obstacle->log);
}

}  // namespace

std::vector<Ranking> rankings_of(const Results& results) {
  std::vector<Ranking> rankings;
  for (const auto& [id, benchmark] : results.benchmarks.by_id()) {
    if (std::ranges::count(benchmark.variants, VariantRole::candidate, &VariantInfo::role) == 0) continue;
    for (const auto& card : cards_of(results)) {
      const Contest contest(results, id, card);
      if (contest.sizes() > 0)
        rankings.push_back({id, card.front()->name, contest.sizes(), contest.entries()});
    }
  }
  return rankings;
}

void fields(const JsonOut& out, const Ranking& ranking) {
  out.required("benchmark", ranking.benchmark);
  out.required("card", ranking.card);
  out.required("sizes", ranking.sizes);
  out.list("candidates", ranking.entries, write_entry);
}

}  // namespace clgauge
