#include "runner/build_ahead.hpp"

#include <atomic>
#include <future>
#include <set>

namespace clgauge {
namespace {

using Times = std::map<Case, double>;

/// The keys of a job's sources; none if the job cannot be described, which its run will report.
std::set<std::string> sources_of(const Catalogue& catalogue, const Job& job, const DeviceInfo& device) {
  std::set<std::string> keys;
  try {
    for (const KernelSource& source : describe(catalogue, job, device).kernels) keys.insert(source.key());
  } catch (const std::runtime_error&) {
    return {};
  }
  return keys;
}

/// The measuring worker will meet any obstacle again, and report it.
Times build_some(const Target& target, const std::vector<std::vector<Job>>& lots, std::atomic<size_t>& next,
                 const Supervisor::Options& options) {
  Times times;
  Listener nobody;
  Supervisor supervisor(target, options, nobody);
  if (supervisor.open().outcome.status != Status::ok) return times;
  for (size_t lot = next++; lot < lots.size(); lot = next++) {
    for (const Job& job : lots[lot]) {
      const protocol::Reply reply = supervisor.ask(protocol::Build{job});
      if (reply.outcome.status != Status::ok) return times;
      const bool is_alternative = job.chooses && !job.kernel_parameters.empty();
      if (reply.compile_seconds && !is_alternative) times[job.bench_case] = *reply.compile_seconds;
    }
  }
  supervisor.close_worker();
  return times;
}

}  // namespace

std::vector<std::vector<Job>> lots_to_build(const Catalogue& catalogue, const std::vector<Job>& jobs,
                                            const DeviceInfo& device) {
  std::vector<std::vector<Job>> lots;
  std::map<std::string, size_t> lot_of_source;
  for (const Job& job : jobs) {
    const std::set<std::string> sources = sources_of(catalogue, job, device);
    size_t lot = lots.size();
    for (const std::string& source : sources) {
      if (lot_of_source.contains(source)) lot = lot_of_source.at(source);
    }
    if (lot == lots.size()) lots.emplace_back();
    lots[lot].push_back(job);
    for (const std::string& source : sources) lot_of_source.emplace(source, lot);
  }
  std::ranges::stable_sort(lots, std::greater{}, &std::vector<Job>::size);
  return lots;
}

Times build_ahead(const Target& target, const std::vector<Job>& jobs, size_t workers,
                  const Supervisor::Options& options, const std::function<void()>& tick) {
  const auto lots = lots_to_build(*options.catalogue, jobs, target.info);
  std::atomic<size_t> next = 0;
  std::vector<std::future<Times>> shares(std::min(workers, lots.size()));
  for (auto& share : shares)
    share = std::async(std::launch::async, [&] { return build_some(target, lots, next, options); });
  Times times;
  for (auto& share : shares) {
    while (share.wait_for(Seconds{0.2}) != std::future_status::ready) tick();
    times.merge(share.get());
  }
  return times;
}

}  // namespace clgauge
