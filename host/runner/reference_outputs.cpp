#include "runner/reference_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/files.hpp"

namespace clgauge {
namespace fs = std::filesystem;

const Target* ReferenceOutputs::target_for(const std::string& backend, const Target& own, Seconds timeout) {
  if (backend == own.info.backend) return &own;
  if (!by_backend_.contains(backend))
    by_backend_[backend] = discover({backend}, own.driver.environment, start_timeout(timeout)).targets;
  const std::vector<Target>& targets = by_backend_.at(backend);
  const auto twin =
      std::ranges::find_if(targets, [&](const Target& other) { return is_same_card(other.info, own.info); });
  return twin != targets.end() ? &*twin : targets.empty() ? nullptr : &targets.front();
}

std::optional<Outcome> ReferenceOutputs::prepare(const Benchmark& benchmark, const Job& job,
                                                 const Target& target, Seconds timeout,
                                                 const RunAlone& run_alone) {
  const Variant& variant =
      *std::ranges::find(benchmark.variants, VariantRole::reference_kernel, &Variant::role);
  Job own = job;
  own.makes_reference = true;
  own.bench_case.variant = variant.name;
  std::erase_if(own.bench_case.params, [](const auto& param) { return is_kernel_parameter(param.first); });
  const std::string key =
      stable_hash_hex(fmt::format("{} {}", own.bench_case.file_name(target.info.id), job.round));
  const fs::path folder = job.reference_dir;
  if (key == failed_key_) return failure_;
  if (fs::exists(folder / key)) return std::nullopt;

  Outcome outcome{
      .status = Status::unsupported,
      .message = "it is written for the backend " + variant.backends.at(0) + ", which has no device here"};
  try {
    fs::remove_all(folder);
    fs::create_directories(folder);
    if (const Target* where = target_for(variant.backends.at(0), target, timeout))
      outcome = run_alone(*where, own);
    if (outcome.status == Status::ok) os::replace_file(folder / key, {""});
  } catch (const std::system_error& error) {
    outcome = {.status = Status::error, .message = error.what()};
  }
  if (outcome.status == Status::ok) return std::nullopt;
  // The device is not to blame for a fault of the reference, and a limit of its own holds for all.
  const bool is_limit = outcome.status == Status::unsupported && variant.runs_on(target.info.backend);
  failure_ = {.status = is_limit ? Status::unsupported : Status::not_run,
              .message = is_limit ? outcome.message
                                  : fmt::format("nothing can be checked, as the reference kernel is {}: {}",
                                                to_string(outcome.status), outcome.message),
              .unchecked = !is_limit,
              .log = outcome.log};
  for (const std::string& line : split(outcome.log, '\n')) {
    if (outcome.status != Status::build_failed || line.find("error") == std::string::npos) continue;
    failure_.message += ": " + line;
    break;
  }
  failed_key_ = key;
  return failure_;
}

}  // namespace clgauge
