#include "cli/running.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/results_file.hpp"
#include "core/text.hpp"
#include "os/terminal.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

bool has_failure(const Results& results) {
  return std::ranges::any_of(results.results, is_failure, &Result::status);
}

/// "31 ok, 2 unsupported".
std::string tally(const Results& results) {
  std::map<Status, size_t> counts;
  for (const Result& result : results.results) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, to_string(status)));
  return parts.empty() ? "No case of the selection runs on these devices; ended" : join(parts, ", ");
}

/// The results are still in memory, and another disk may have room.
void rescue(const Results& results, const fs::path& output, Progress& progress) {
  try {
    const fs::path spare =
        fs::temp_directory_path() /
        fmt::format("clgauge-rescued-{}-{}", std::time(nullptr), output.filename().string());
    os::replace_file(spare, {results_text(results)}, os::Flush::to_disk);
    progress.warn("the results are in " + spare.string() + " instead");
  } catch (const std::system_error& error) {
    progress.warn(std::string(error.what()) + ". " + output.string() + " holds only the earlier results");
  }
}

}  // namespace

Campaign::Options campaign_options(const RunOptions& options, const fs::path& output,
                                   const os::TempFolder& store) {
  fs::path dump_dir;
  if (!options.dump_dir.empty()) {
    try {
      dump_dir = fs::absolute(options.dump_dir);
      fs::create_directories(dump_dir);
      os::require_replaceable(dump_dir / "any.npy");
    } catch (const std::system_error& error) {
      throw InputError("--dump: cannot write in " + options.dump_dir + ": " + error.code().message());
    }
  }
  return {output, Seconds{options.timeout_seconds}, dump_dir, store.path()};
}

void announce(const Campaign& campaign, Progress& progress, const std::string& side) {
  const Results& results = campaign.results();
  for (const auto& warning : results.run.warnings) progress.warn(side + warning);
  for (const Result& result : results.results) progress.expect(result, campaign.rounds_left(result), side);
  for (const DeviceInfo& device : results.devices) {
    const auto cases = static_cast<size_t>(std::ranges::count(results.results, device.id, &Result::device));
    if (cases == 0) continue;
    progress.say(printable(fmt::format("{}{:<9} {}: {} of {}, {}", side, device.id, device.name,
                                       counted(cases, "case"), results.run.suite,
                                       counted(results.run.rounds.at(device.id), "round"))));
  }
}

bool save(Campaign& campaign, const fs::path& output, Progress& progress) {
  try {
    campaign.finish(os::stop_requested());
    return true;
  } catch (const std::system_error& error) {
    progress.warn(error.what());
    rescue(campaign.results(), output, progress);
    return false;
  }
}

void say_where(const Results& results, const fs::path& output, Progress& progress) {
  progress.say(fmt::format("{} in {}. Results are in {}", tally(results),
                           clock_text(results.run.duration_seconds), printable(output.string())));
  if (has_failure(results)) {
    progress.say("The evidence for a bug report is in " + printable(output.string()) + ".failures");
  }
}

Exit exit_code_of(const Results& results) {
  if (has_failure(results)) return Exit::failure;
  const bool measured = std::ranges::count(results.results, Status::ok, &Result::status) > 0;
  return measured && results.complete ? Exit::ok : Exit::incomplete;
}

}  // namespace clgauge
