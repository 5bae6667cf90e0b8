#pragma once

// The parts of a report. Each looks for the results that it needs, and is empty if there are none.

#include "analysis/physical_devices.hpp"
#include "analysis/run_set.hpp"
#include "analysis/scores.hpp"
#include "report/document/document.hpp"

namespace clgauge {

/// The summary of each physical device, what failed, why runs may not be comparable, and who wins.
Section verdict_section(const RunSet& run_set);
/// For each category, the fastest physical device and its lead over the next.
Table contests_table(const RunSet& run_set);
/// Each device's speed as a multiple of the baseline's, by category.
Section relative_section(const RunSet& run_set);
/// The tables of scores, and what must be said of them.
Section scores_section(const RunSet& run_set);
Section devices_section(const RunSet& run_set);
/// For one model of device over several drivers.
Section timeline_section(const RunSet& run_set);

/// OpenCL against CUDA against the libraries, on one device.
Section stacks_section(const RunSet& run_set);
Section speed_up_section(const RunSet& run_set);
Section roofline_section(const RunSet& run_set);
Section limits_section(const RunSet& run_set);
Section load_section(const RunSet& run_set);
/// For the files of `check`: what the memory test covered, and speed and sensors over time.
Section health_section(const RunSet& run_set);

/// The four studies. Each opens with its answer.
std::vector<Section> study_sections(const RunSet& run_set);

/// A section for each benchmark, whose charts follow from the axes that were swept.
std::vector<Section> benchmark_sections(const RunSet& run_set);

/// All of them, in order.
Document review(const RunSet& run_set);
/// For formats without controls: writes beside each number its speed as a multiple of the baseline's.
Document with_ratios(Document document);
/// What follows a run's tables: the results under load, the scores and the studies' answers.
Document closing_words(const RunSet& run_set);

/// `3 failed: math.gemm (wrong), fft.2d [clfft] (crashed) and more`; empty if nothing did.
std::string failures_text(const PhysicalDevice& device);
/// A column for each, with its headline figures and scores. Empty for fewer than two.
Table side_by_side(const std::vector<PhysicalDevice>& cards, const std::vector<Scores>& all);
/// `all` has the scores of the device's run set.
Overview overview_of(const PhysicalDevice& device, const std::vector<Scores>& all);

/// What a run ends with: an overview of each physical device or, if those are too long, a line for each.
/// With the lines that say where the results are, it fits a terminal of 24 lines and 80 columns.
std::string closing_summary(const RunSet& run_set, Screen screen);

// For programs.
/// A line for each result, with a column for each axis.
std::string run_set_csv(const RunSet& run_set);
std::string run_set_json(const RunSet& run_set, const std::string& title);
/// For the tool `customBiggerIsBetter` of github-action-benchmark. Throws InputError if two runs have a case
/// on the same device id.
std::string run_set_github_benchmark(const RunSet& run_set);

/// The names of the first few devices.
std::string default_title(const RunSet& run_set);

}  // namespace clgauge
