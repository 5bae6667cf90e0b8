#include "report/counts.hpp"
#include "report/document/document.hpp"
#include "report/formats.hpp"
#include "report/gate/case_rows.hpp"
#include "report/gate/compare_writers.hpp"
#include "report/junit.hpp"

namespace clgauge {
namespace {

using Item = Checklist::Item;

std::string totals_line(const Checklist& checklist) {
  return checklist.items.empty() ? "No cases" : counts_text(checklist.items, &Item::standing);
}

std::vector<std::string> obstacles(const Checklist& checklist) {
  std::vector<std::string> found;
  if (!checklist.run->complete) found.emplace_back("The run is incomplete");
  for (const std::string& omission : checklist.run->run.omissions) found.push_back("Not done: " + omission);
  if (checklist.measured_nothing()) found.emplace_back("No case was measured");
  return found;
}

std::string device_line(const DeviceInfo& device) {
  return device.id + " " + device.name + ", " + device.driver;
}

bool is_notable(const Item& item) {
  return item.has_rule || (item.standing != Standing::passed && item.standing != Standing::unsupported);
}

Table table_of(const Checklist& checklist, bool (*wanted)(const Item&)) {
  Table table{.heading = {{"outcome"}, {"device"}, {"case"}, {"result"}}, .text_columns = 3};
  CaseRows rows(table);
  for (const Item& item : checklist.items) {
    if (!wanted(item)) continue;
    const bool failed = item.standing == Standing::failed;
    std::vector<std::string> remarks = item.remarks;
    if (failed && !item.result->rerun.empty()) remarks.push_back(item.result->rerun);
    const Tint tint = item.standing == Standing::now_passes ? Tint::good : Tint::dim;
    rows.add(*item.result, checklist.run->benchmarks.numbering_axis(item.result->bench_case) != nullptr,
             {{std::string(to_string(item.standing)), failed ? Tint::bad : tint},
              {item.result->device},
              {item.label},
              {side_text(item.result)}},
             remarks);
  }
  return table;
}

JunitSuite::Mark mark_for(const Item& item) {
  using Mark = JunitSuite::Mark;
  if (item.standing == Standing::failed) return Mark::error;
  return item.result->status == Status::ok ? Mark::passed : Mark::skipped;
}

}  // namespace

std::string checklist_text(const Checklist& checklist, const Screen& screen) {
  Section section;
  section.add(table_of(checklist, [](const Item& item) {
    return item.has_rule || item.result->unchecked || !first_compiler_error(*item.result).empty();
  }));
  if (section.blocks.empty()) return "";
  section.say(totals_line(checklist), Tint::bold);
  return "\n" + document_text({.sections = {section}}, screen);
}

std::string checklist_markdown(const Checklist& checklist) {
  List opening;
  for (const auto& obstacle : obstacles(checklist)) opening.items.push_back({obstacle, Tint::bad});
  for (const DeviceInfo& device : checklist.run->devices)
    opening.items.push_back({"Device " + device_line(device)});
  for (const auto& warning : checklist.run->run.warnings) opening.items.push_back({"Warning: " + warning});
  Section notable;
  notable.add(opening);
  notable.add(table_of(checklist, is_notable));
  Section others{.title = "Other cases", .folded = true};
  others.add(table_of(checklist, [](const Item& item) { return !is_notable(item); }));
  Document document{.title = "clgauge: " + totals_line(checklist), .level = 2};
  document.add(notable);
  document.add(others);
  return document_markdown(document);
}

std::string checklist_junit(const Checklist& checklist) {
  JunitSuite suite{.obstacles = obstacles(checklist)};
  for (const DeviceInfo& device : checklist.run->devices)
    suite.properties.emplace_back("device", device_line(device));
  for (const auto& warning : checklist.run->run.warnings) suite.properties.emplace_back("warning", warning);
  for (const Item& item : checklist.items) {
    suite.tests.push_back({item.result, item.label, mark_for(item),
                           std::string(to_string(item.standing)) + ": " + side_text(item.result),
                           item.remarks});
  }
  return junit_xml(suite);
}

}  // namespace clgauge
