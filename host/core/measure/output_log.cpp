#include "core/measure/output_log.hpp"

#include "base/containers.hpp"
#include "os/machine.hpp"

namespace clgauge {
namespace {

constexpr size_t most_versions = 1 << 20;
constexpr size_t quickly_read_bytes = 1 << 20;
constexpr size_t kept_bytes = 64 << 20;
/// A right one and a wrong one, however large they are.
constexpr size_t fewest_kept = 2;

}  // namespace

bool OutputLog::can_keep(size_t bytes) const {
  if (versions_.empty() && bytes > quickly_read_bytes && !thorough_ && !varies_) return false;
  return (kept_ + 1) * bytes <= kept_bytes ||
         (kept_ < fewest_kept && bytes <= os::usable_memory_bytes() / 16);
}

void OutputLog::add(const Region& region, Version version) {
  const Digest digest = version.digest;
  if (const auto known = positions_.find({version.set, digest}); known != positions_.end()) {
    ++versions_[known->second].count;
    return;
  }
  const Digest* right = find_in(latest_right_, version.set);
  if (judge_ && ((right != nullptr && *right == digest) || judge_(region, version.set))) {
    latest_right_[version.set] = digest;
    return;
  }
  if (versions_.size() == most_versions) {
    ++unlisted_;
    return;
  }
  if (can_keep(region.bytes)) {
    workbench_->read_into(region, version.contents.emplace(region.bytes));
    ++kept_;
  }
  if (!varies_) positions_[{version.set, digest}] = versions_.size();
  versions_.push_back(std::move(version));
}

}  // namespace clgauge
