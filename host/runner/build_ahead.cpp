#include "runner/build_ahead.hpp"

#include <atomic>
#include <future>

namespace clgauge {
namespace {

using Times = std::map<Case, double>;

/// One worker takes all of a benchmark's cases. Another would find the kernels that they share in the cache,
/// and report that as a cold build.
std::vector<std::vector<Job>> by_benchmark(const std::vector<Job>& jobs) {
  std::map<std::string, std::vector<Job>> by_id;
  for (const Job& job : jobs) by_id[job.bench_case.benchmark].push_back(job);
  std::vector<std::vector<Job>> lots;
  lots.reserve(by_id.size());
  for (auto& [id, lot] : by_id) lots.push_back(std::move(lot));
  std::ranges::stable_sort(lots, std::greater{}, &std::vector<Job>::size);
  return lots;
}

Times build_some(const Target& target, const std::vector<std::vector<Job>>& lots, std::atomic<size_t>& next,
                 const std::filesystem::path& store_folder, Seconds timeout) {
  Times times;
  try {
    Worker worker(target.driver);
    if (open_target(worker, target, store_folder, [&] { return start_timeout(timeout); }).status !=
        Status::ok)
      return times;
    for (size_t lot = next++; lot < lots.size(); lot = next++) {
      for (const Job& job : lots[lot]) {
        const protocol::Reply reply = worker.ask({.job = job, .only_builds = true}, timeout);
        if (reply.outcome.status != Status::ok) return times;
        if (reply.compile_seconds) times[job.bench_case] = *reply.compile_seconds;
      }
    }
    worker.close(Seconds{10});
  } catch (const std::system_error&) {
    return times;  // The measuring worker will meet the same obstacle, and report it.
  }
  return times;
}

}  // namespace

Times build_ahead(const Target& target, const std::vector<Job>& jobs, size_t workers,
                  const std::filesystem::path& store_folder, Seconds timeout,
                  const std::function<void()>& tick) {
  const auto lots = by_benchmark(jobs);
  std::atomic<size_t> next = 0;
  std::vector<std::future<Times>> shares(std::min(workers, lots.size()));
  for (auto& share : shares)
    share =
        std::async(std::launch::async, [&] { return build_some(target, lots, next, store_folder, timeout); });
  Times times;
  for (auto& share : shares) {
    while (share.wait_for(Seconds{0.2}) != std::future_status::ready) tick();
    times.merge(share.get());
  }
  return times;
}

}  // namespace clgauge
