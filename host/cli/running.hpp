#pragma once

// What the commands that measure have in common, from the first line of progress to the saved file.

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/run_setup.hpp"
#include "run/campaign.hpp"

namespace clgauge {

/// Makes the folder for `--dump`. Throws InputError if it cannot.
Campaign::Options campaign_options(const RunOptions& options, const std::filesystem::path& output, const os::TempFolder& store);

/// Says what is about to run, and gives the progress bar its length.
void announce(const Campaign& campaign, Progress& progress);

/// Saves the results, and says where and how the run went. Returns false if they are not where they belong.
bool conclude(Campaign& campaign, const std::filesystem::path& output, Progress& progress);

/// The exit code of a run that is not compared with another.
Exit exit_code_of(const Results& results);

}  // namespace clgauge
