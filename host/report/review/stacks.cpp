// One card through OpenCL and through CUDA, and each library against our own kernel.

#include <fmt/format.h>

#include "analysis/physical_devices.hpp"
#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

void compare_backends(Section& section, const DeviceRun& opencl, const DeviceRun& cuda) {
  Table table{.heading = {{"category"}, {"OpenCL's speed, as a multiple of CUDA's"}},
              .caption = opencl.device.name + ": OpenCL against CUDA",
              .device = opencl.number,
              .others = {cuda.number}};
  auto ratios = speed_ratios(opencl, cuda);
  for (const auto& [field, status] : cuda.failures)
    ratios[field].failure = ratios[field].failure.value_or(status);
  BalancedMean whole;
  size_t cases = 0;
  std::vector<std::string> failed;
  for (const auto& [field, ratio] : ratios) {
    Table::Cell cell = ratio_cell(ratio);
    if (const auto value = ratio.value()) {
      whole.add(field, *value);
      cases += ratio.mean.cases();
    } else {
      cell.aside = opencl.failure_in(field) ? "on OpenCL" : "on CUDA";
      failed.push_back(field);
    }
    table.rows.push_back({{field}, cell});
  }
  if (const auto ratio = whole.value()) {
    const std::string except =
        failed.empty() ? "" : " That leaves out " + join(failed, ", ") + ", where a case failed.";
    section.blocks.emplace_back(Paragraph{
        fmt::format("On {}, the same kernels run {} as fast through OpenCL as through CUDA, over {}.{}",
                    opencl.device.name, times_text(*ratio), counted(cases, "case"), except),
        failed.empty() ? Tint::none : Tint::caution,
        opencl.number,
        {cuda.number}});
  }
  Chart chart = ratio_bars_of(table, table.caption, table.heading[1].text);
  chart.series[0].name.clear();
  chart.series[0].device = chart.series[0].colour = opencl.number;
  chart.others = {cuda.number};
  add_chart(section, chart);
  section.add(table);
}

using Entries = std::vector<std::pair<const DeviceRun*, const Result*>>;

/// What the libraries did, right or wrong, by problem.
std::map<Row, Entries> library_results(const PhysicalDevice& device) {
  std::map<Row, Entries> by_problem;
  for (const DeviceRun* device_run : device.device_runs) {
    for (const auto& [bench_case, result] : device_run->results) {
      const VariantInfo* variant = device_run->benchmarks.variant_of(bench_case);
      if (device_run->device.is_host() || variant == nullptr || !variant->from_library) continue;
      if (result.speed() == 0 && !is_failure(result.status)) continue;
      by_problem[{device_run->benchmarks.problem_of(bench_case), result.revision}].emplace_back(device_run,
                                                                                                &result);
    }
  }
  return by_problem;
}

/// The faster of the portable kernel and that for the tensor cores, unless one of them failed.
const Result& own_best(const DeviceRun& device_run, const Row& row) {
  const Result* portable = device_run.find(row);
  const Result* intrinsic =
      device_run.find({{row.bench_case.benchmark, "intrinsic", row.bench_case.params}, row.revision});
  if (intrinsic == nullptr || is_failure(portable->status)) return *portable;
  return is_failure(intrinsic->status) || intrinsic->speed() > portable->speed() ? *intrinsic : *portable;
}

void compare_libraries(Section& section, const PhysicalDevice& device) {
  const DeviceRun& lead = device.lead();
  const auto libraries = library_results(device);
  Table table{.heading = {{"case"}, {"library"}, {"its speed"}, {"÷ clgauge's"}},
              .text_columns = 2,
              .caption = lead.label + ": each library against clgauge's fastest kernel",
              .device = lead.number};
  Chart chart{.title = lead.label + " against libraries",
              .value_label = "the library's speed, as a multiple of clgauge's on " + lead.interface(),
              .log_value = true,
              .base = 1,
              .others = {lead.number}};
  std::map<size_t, Chart::Series> bars;
  for (const auto& [row, portable] : lead.rows) {
    const auto theirs = libraries.find({lead.benchmarks.problem_of(row.bench_case), row.revision});
    if (!lead.is_main_or_failed(row) || theirs == libraries.end()) continue;
    const Result& ours = own_best(lead, row);
    const std::string name = lead.benchmarks.label(row.bench_case);
    for (const auto& [device_run, result] : theirs->second) {
      const std::string library =
          fmt::format("{} ({})", kernel_text(result->bench_case), device_run->interface());
      Table::Row cells{
          {name}, {.text = library, .device = device_run->number}, cell_of(*device_run, result), {}};
      // The row is the lead's, and the library may have run on another backend.
      cells[2].quantity.key.clear();
      Chart::Series& series = bars.try_emplace(device_run->number, series_of(*device_run)).first->second;
      const auto x = static_cast<double>(chart.rows.size());
      chart.rows.push_back(name + ", " + kernel_text(result->bench_case));
      if (is_failure(ours.status)) {
        cells.back() = status_cell(ours.status);
        cells.back().aside = "in " + ours.bench_case.variant;
        series.failures.push_back({x, cells.back().text + " " + cells.back().aside});
      } else if (result->speed() > 0) {
        const double ratio = result->speed() / ours.speed();
        cells.back() = ratio_cell(ratio);
        if (&ours != portable) cells.back().aside = kernel_text(ours.bench_case);
        series.points.push_back({.x = x, .y = ratio, .quantity = {.unit = "×"}});
      } else {
        series.failures.push_back({x, cells[2].text});
      }
      table.rows.push_back(cells);
    }
  }
  for (const auto& [number, series] : bars) chart.series.push_back(series);
  add_chart(section, chart);
  section.add(table);
}

}  // namespace

Section stacks_section(const RunSet& run_set) {
  Section section{"OpenCL, CUDA and libraries"};
  for (const PhysicalDevice& device : physical_devices(run_set)) {
    if (device.is_host_only() || device.lead().only_studied()) continue;
    const DeviceRun* opencl = device.on("opencl");
    const DeviceRun* cuda = device.on("cuda");
    if (opencl != nullptr && cuda != nullptr) compare_backends(section, *opencl, *cuda);
    compare_libraries(section, device);
  }
  return section;
}

}  // namespace clgauge
