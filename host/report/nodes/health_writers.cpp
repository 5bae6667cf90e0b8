#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "report/formats.hpp"
#include "results/readings.hpp"
#include "results/result_fields.hpp"

namespace clgauge {

void fields(const JsonOut& out, const HealthVerdict::Card& card) {
  out.required("device", card.device->id);
  out.required("name", card.device->name);
  out.required("uuid", card.device->uuid);
  out.required("pci", card.device->pci);
  out.required("serial", card.device->serial);
  out.required("vbios", card.device->vbios);
  out.required("verdict", to_string(card.health));
  out.required("speed_judged", !card.judged_against.empty());
  out.required("judged_against", std::vector(card.judged_against.begin(), card.judged_against.end()));
  out.required("findings", card.findings);
  out.required("warnings", card.warnings);
  out.required("memory", card.memory != nullptr ? card.memory->memory : std::nullopt);
  out.list("results", card.results(), [](const JsonOut& item, const Result* result) {
    item.write(result->bench_case);
    item.required("status", result->status);
    item.required("unit", result->unit);
    item.required("value", result->value());
    item.required("sustained", sustained_value(*result));
    item.required("telemetry", median_telemetry(*result));
  });
}

void fields(const JsonOut& out, const HealthVerdict::PeerLinks& links) {
  out.required("verdict", to_string(links.health));
  out.required("findings", links.findings);
  out.required("warnings", links.warnings);
  out.list("copies", links.copies, [](const JsonOut& item, const Result* copy) {
    item.required("from", copy->device);
    item.required("to", copy->bench_case.params.at("to"));
    item.required("status", copy->status);
    item.required("unit", copy->unit);
    item.required("value", copy->value());
  });
}

namespace {

using Card = HealthVerdict::Card;

Tint tint_of(Health health) {
  return health == Health::passed ? Tint::good : health == Health::incomplete ? Tint::caution : Tint::bad;
}

/// The values of the results that have one, with the unit of the last.
std::string speeds_text(const std::vector<const Result*>& results) {
  std::map<std::string, double> largest;
  for (const Result* result : results)
    largest[result->unit] = std::max(largest[result->unit], result->value().value_or(0));
  std::vector<std::string> values;
  std::string last_unit;
  for (const Result* result : results) {
    const auto value = result->value();
    if (!value) continue;
    const ScaledUnit unit = ScaledUnit::of(result->unit, largest.at(result->unit));
    if (!values.empty() && last_unit != unit.name) values.back() += " " + last_unit;
    values.push_back(unit.number(*value));
    last_unit = unit.name;
  }
  return trimmed(join(values, " / ") + " " + last_unit);
}

std::string coverage_text(const Card& card) {
  if (card.memory == nullptr || !card.memory->memory) return "";
  const MemoryCoverage& memory = *card.memory->memory;
  const auto bytes = static_cast<double>(memory.tested_bytes);
  return fmt::format("{:.0f}% × {}",
                     100 * bytes / static_cast<double>(std::max<size_t>(card.device->memory_bytes, 1)),
                     memory.passes);
}

/// The readings at the end of the one of these results that drew the most power.
std::map<std::string, double> readings_of(const std::vector<const Result*>& results) {
  std::map<std::string, double> chosen;
  const auto power = [](const auto& readings) {
    return readings.contains("power_watts") ? readings.at("power_watts") : 0;
  };
  for (const Result* result : results) {
    auto readings = median_telemetry(*result);
    if (chosen.empty() || power(readings) > power(chosen)) chosen = std::move(readings);
  }
  return chosen;
}

Table::Row row_of(const Card& card) {
  const auto text = [](const auto& readings, const std::string& name, const std::string& before = "") {
    return readings.contains(name) ? fmt::format("{}{:.0f}", before, readings.at(name)) : "";
  };
  const auto hot = readings_of(card.loads);
  const auto link = readings_of(card.links);
  return {
      {card.device->id, Tint::bold},
      {card.device->pci.value_or("")},
      {card.device->name},
      {std::string(to_string(card.health)), tint_of(card.health)},
      {coverage_text(card)},
      {card.memory != nullptr ? speeds_text({card.memory}) : ""},
      {speeds_text(card.loads)},
      {text(hot, "clock_mhz")},
      {hot.contains("power_watts") ? text(hot, "power_watts") + text(hot, "power_limit_watts", " of ") : ""},
      {text(hot, "temperature_c")},
      {speeds_text(card.links)},
      {text(link, "pcie_generation", "Gen") + text(link, "pcie_lanes", " x")}};
}

Table cards_table(const HealthVerdict& verdict) {
  Table table{.heading = {{"device"},
                          {"PCI"},
                          {"name"},
                          {"verdict"},
                          {"tested × passes"},
                          {"memory"},
                          {"load"},
                          {"MHz"},
                          {"W"},
                          {"°C"},
                          {"to / from card"},
                          {"PCIe"}},
              .text_columns = 4};
  for (const Card& card : verdict.cards) table.rows.push_back(row_of(card));
  table.drop_empty_columns();
  return table;
}

Table peers_table(const HealthVerdict& verdict) {
  Table table{.heading = {{"GB/s from \\ to"}}};
  for (const Card& from : verdict.cards) {
    table.heading.push_back({from.device->id});
    Table::Row row{{from.device->id, Tint::bold}};
    row.resize(1 + verdict.cards.size());
    for (const Result* copy : verdict.peer_links.copies) {
      if (copy->device != from.device->id) continue;
      const auto to = std::ranges::find_if(
          verdict.cards, [&](const Card& card) { return copy->bench_case.has("to", card.device->id); });
      row.at(1 + (to - verdict.cards.begin())) = {
          copy->speed() > 0 ? figure(copy->speed()) : std::string(to_string(copy->status)),
          is_failure(copy->status) ? Tint::bad : Tint::none};
    }
    table.rows.push_back(row);
  }
  return table;
}

void say_findings(Section& section, const std::string& owner, const HealthVerdict::Findings& found) {
  for (const auto& finding : found.findings)
    section.say(fmt::format("{}: {}", owner, finding), tint_of(found.health));
  for (const auto& warning : found.warnings)
    section.say(fmt::format("{}: warning: {}", owner, warning), Tint::caution);
}

void say_yardsticks(Section& section, const HealthVerdict& verdict) {
  std::map<std::set<std::string>, std::vector<std::string>> cards;
  for (const Card& card : verdict.cards) {
    if (card.health == Health::passed || !card.judged_against.empty())
      cards[card.judged_against].push_back(card.device->id);
  }
  for (const auto& [against, ids] : cards) {
    if (against.empty()) {
      section.say("Speed was not judged on " + join(ids, ", ") +
                      ". That takes a second card of the model, or a good card's check as --expect.",
                  Tint::caution);
    } else {
      section.say(
          fmt::format("The speed of {} was judged against {}.",
                      ids.size() == verdict.cards.size() && ids.size() > 1 ? "each card" : join(ids, ", "),
                      join({against.begin(), against.end()}, " and ")),
          Tint::dim);
    }
  }
}

std::string conclusion(const HealthVerdict& verdict) {
  std::vector<std::string> counts;
  for (const Health health : healths | std::views::reverse) {
    if (verdict.count(health) > 0)
      counts.push_back(fmt::format("{} {}", verdict.count(health), to_string(health)));
  }
  if (!verdict.results->run.missing_cards.empty()) counts.emplace_back("and not all are there");
  if (verdict.peer_links.health != Health::passed)
    counts.push_back(fmt::format("links {}", to_string(verdict.peer_links.health)));
  size_t warnings = verdict.results->run.warnings.size() + verdict.peer_links.warnings.size();
  for (const Card& card : verdict.cards) warnings += card.warnings.size();
  return fmt::format("Verdict: {}. {} in {}{}{}.", to_string(verdict.overall()),
                     counted(verdict.cards.size(), "card"), clock_text(verdict.results->run.duration_seconds),
                     counts.empty() ? "" : ": " + join(counts, ", "),
                     warnings > 0 ? "; " + counted(warnings, "warning") : "");
}

}  // namespace

Document health_document(const HealthVerdict& verdict) {
  Section cards;
  cards.add(cards_table(verdict));
  Section peers;
  if (!verdict.peer_links.copies.empty()) peers.add(peers_table(verdict));

  Section findings;
  for (const auto& missing : verdict.results->run.missing_cards)
    findings.say("missing: " + missing, Tint::bad);
  for (const Card& card : verdict.cards) say_findings(findings, card.device->id, card);
  say_findings(findings, "links", verdict.peer_links);
  for (const auto& warning : verdict.results->run.warnings)
    findings.say("warning: " + warning, Tint::caution);
  say_yardsticks(findings, verdict);
  findings.say(conclusion(verdict), tint_of(verdict.overall()));

  Document document;
  document.add(cards);
  document.add(peers);
  document.add(findings);
  return document;
}

std::string health_json(const HealthVerdict& verdict) {
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    root.required("verdict", to_string(verdict.overall()));
    root.required("host", verdict.results->run.host);
    root.required("duration_seconds", verdict.results->run.duration_seconds);
    root.required("threshold_percent", verdict.threshold_percent);
    root.required("warnings", verdict.results->run.warnings);
    root.required("missing_cards", verdict.results->run.missing_cards);
    root.required("cards", verdict.cards);
    root.required("links", verdict.peer_links);
  });
}

}  // namespace clgauge
