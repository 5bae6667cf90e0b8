#include "analysis/normal_card.hpp"

#include <cmath>

#include "results/device_match.hpp"
#include "results/installed_files.hpp"

namespace clgauge {
namespace {

/// Null if no shipped card of the model has measured that case.
const Result* shipped_result(const DeviceRun& device_run, const Result& own) {
  static const std::vector<Results> cards = load_cards();
  for (const Results& card : cards) {
    for (const DeviceInfo& device : card.devices) {
      if (!is_same_model(device, device_run.device) || card.run.started == device_run.run.started) continue;
      for (const Result& result : card.results) {
        if (result.device == device.id && result.bench_case == own.bench_case &&
            result.revision == own.revision && result.speed() > 0)
          return &result;
      }
    }
  }
  return nullptr;
}

}  // namespace

Normality normality_of(const PhysicalDevice& device) {
  const DeviceRun& lead = device.lead();
  if (lead.device.is_cpu() || lead.device.is_host() || lead.tuned || !lead.run.kernel_dir.empty()) return {};
  Normality normality;
  for (const Headline& headline : headlines_of(device)) {
    const Result& own = *headline.result;
    const Result* theirs = shipped_result(*headline.device_run, own);
    if (theirs == nullptr || own.speed() == 0 || own.bound_by != BoundBy::device) continue;
    ++normality.figures;
    const double share = own.speed() / theirs->speed();
    if (std::abs(share - 1) > Normality::tolerance) normality.outliers.emplace_back(headline.name, share);
  }
  return normality;
}

}  // namespace clgauge
