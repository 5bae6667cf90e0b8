// Who is fastest in each category. A card never meets itself, through another backend or in another run.

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/physical_devices.hpp"
#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

/// A lead below this may be noise.
constexpr double smallest_lead = 1.02;

/// Each contender meets the best so far, on the cases that the two share, so no reference run is needed.
class Contest {
 public:
  explicit Contest(std::string field) : field_(std::move(field)) {}

  /// With its latest run of the field, through the first driver that ran it.
  void enter(const std::vector<PhysicalDevice>& runs) {
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
      for (const DeviceRun* device_run : run->device_runs) {
        if (device_run->only_checked() || (device_run->device.is_host() && !run->is_host_only())) continue;
        if (device_run->failure_in(field_)) return failed_.push_back(device_run);
        if (std::ranges::count(device_run->main_rows, field_, &Row::field) > 0) return enter(*device_run);
      }
    }
  }

  /// A device with a failure in the field cannot win it, and has a row that says so.
  void add_outcome(Table& table) const {
    if (second_ != nullptr) {
      const SpeedRatio lead = ratio(*first_, *second_);
      const bool level = lead.value() < smallest_lead;
      Table::Cell cell = ratio_cell(lead);
      cell.aside = (level ? "level, " : "") + counted(lead.mean.cases(), "case");
      table.rows.push_back({{.text = field_, .device = first_->number},
                            {first_->label, level ? Tint::none : Tint::good},
                            {.text = second_->label, .device = second_->number},
                            cell});
    }
    for (const DeviceRun* device_run : failed_) {
      table.rows.push_back({{.text = field_, .device = device_run->number},
                            first_ != nullptr ? name_of(*first_) : Table::Cell{},
                            {device_run->label, Tint::bad},
                            status_cell(device_run->failures.at(field_))});
    }
  }

 private:
  void enter(const DeviceRun& device_run) {
    if (first_ == nullptr) {
      first_ = &device_run;
    } else if (const auto against_first = ratio(device_run, *first_).value(); against_first > 1) {
      second_ = std::exchange(first_, &device_run);
    } else if (against_first && (second_ == nullptr || against_first > ratio(*second_, *first_).value())) {
      second_ = &device_run;
    }
  }

  SpeedRatio ratio(const DeviceRun& one, const DeviceRun& other) const {
    return speed_ratios(one, other)[field_];
  }

  std::string field_;
  const DeviceRun* first_ = nullptr;
  const DeviceRun* second_ = nullptr;
  std::vector<const DeviceRun*> failed_;
};

}  // namespace

Table contests_table(const RunSet& run_set) {
  auto devices = runs_by_device(run_set);
  // Beside other devices, cpu:0 has the section on speed-ups.
  const auto has_kernels = [](const auto& runs) {
    return !std::ranges::all_of(runs, &PhysicalDevice::is_host_only);
  };
  if (std::ranges::any_of(devices, has_kernels)) {
    for (auto& runs : devices) std::erase_if(runs, std::mem_fn(&PhysicalDevice::is_host_only));
    std::erase_if(devices, [](const auto& runs) { return runs.empty(); });
  }
  // Devices that share only some of their cases could win or lose by the order in which they meet.
  std::ranges::stable_sort(
      devices, [](const auto& a, const auto& b) { return a.back().lead().ran_before(b.back().lead()); });

  Table table{.heading = {{"category"}, {"fastest"}, {"next"}, {"lead"}},
              .text_columns = 3,
              .caption = "The fastest device in each category",
              .footnote =
                  "A lead is the geometric mean over the portable cases that the two devices share, sweeps "
                  "aside, in each one's latest run."};
  if (devices.size() < 2) return table;
  std::set<std::string> fields;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    for (const auto& [row, result] : device_run.rows) fields.insert(row.field());
  }
  for (const auto& field : fields) {
    Contest contest(field);
    for (const auto& runs : devices) contest.enter(runs);
    contest.add_outcome(table);
  }
  return table;
}

}  // namespace clgauge
