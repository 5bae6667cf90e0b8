// The questions that the study suites ask. Any run with the same sweeps gets the same answers.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/benchmark.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

/// A number among a case's params; 0 if it has none of that name.
double number(const Case& which, const std::string& axis) {
  const auto found = which.params.find(axis);
  return found == which.params.end() || std::holds_alternative<std::string>(found->second)
             ? 0
             : real_of(found->second);
}

bool has(const Case& which, const std::string& axis, const Value& value) {
  return which.params.contains(axis) && which.params.at(axis) == value;
}

std::vector<const Result*> measured_of(const Subject& subject, std::string_view prefix) {
  std::vector<const Result*> found;
  for (const auto& [which, result] : subject.results) {
    if (which.benchmark.starts_with(prefix) && result.speed() > 0) found.push_back(&result);
  }
  return found;
}

/// A case's settings, the usual ones too, but for those that are as in `known`.
std::string settings_text(const Case& which, const Case& known = {}) {
  std::vector<std::string> words;
  const Case problem = problem_of(which);
  for (const auto& [name, value] : which.params) {
    const auto* whole = std::get_if<int64_t>(&value);
    if (!problem.params.contains(name) && !has(known, name, value)) {
      words.push_back(name + "=" +
                      (name == "chunk" && whole != nullptr ? bytes_text(*whole) : to_string(value)));
    }
  }
  return join(words, " ");
}

void finish(Section& section, const std::string& published) {
  if (!section.blocks.empty()) section.say("Published before: " + published, Tint::dim);
}

std::string best_settings_text(const Subject& subject, std::vector<const Result*> results) {
  std::ranges::stable_sort(results, std::greater{}, &Result::speed);
  const Result& best = *results.front();
  std::vector<std::string> level;
  for (const Result* other : std::span{results}.subspan(1)) {
    if (point_of(0, *other).high >= point_of(0, best).low) {
      level.push_back(settings_text(other->which, best.which));
    }
  }
  const std::string within = best.rounds.size() < 2 ? "One round does not show the noise."
                             : level.empty()        ? "No other setting is within its noise."
                                                    : "Within its noise: " + join(level, "; ") + ".";
  return fmt::format("{} {} on {} is best with {}: {} {}, or {} ms. {}", best.which.benchmark,
                     best.which.variant, subject.label, settings_text(best.which), figure(best.speed()),
                     best.unit, figure(number(best.which, "bytes") / best.speed() / 1e6), within);
}

Section string_study(const Survey& survey) {
  Section section{"Study: how should a text search be split?"};
  Chart chart{.title = "The best setting of each way", .value_label = "GB/s", .log_value = true};
  for (const Subject& subject : survey.subjects()) {
    std::map<Case, std::vector<const Result*>> by_way;
    for (const Result* result : measured_of(subject, "string.")) {
      by_way[{result->which.benchmark, result->which.variant, problem_of(result->which).params}].push_back(
          result);
    }
    Chart::Series series{subject.label, subject.number};
    for (const auto& [way, results] : by_way) {
      if (results.size() < 2) continue;
      section.say(best_settings_text(subject, results));
      if (std::ranges::count(chart.rows, label(way)) == 0) chart.rows.push_back(label(way));
      const auto row = static_cast<double>(std::ranges::find(chart.rows, label(way)) - chart.rows.begin());
      series.points.push_back(point_of(row, *std::ranges::max(results, {}, &Result::speed)));
    }
    if (subject.number < most_charted) chart.series.push_back(series);
  }
  section.add(chart);
  finish(section,
         "500 MB in 206 ms by MPI, 271 ms by OpenMP, and 206 ms by a GTX 1070 Ti with the CPU on 10 to 20%; "
         "best at 1024 "
         "threads and two blocks a multiprocessor (2019).");
  return section;
}

/// The share of a launch that goes to transfers or to communication.
std::optional<double> moving_share(const Result& result) {
  std::vector<double> shares;
  for (const Round& round : result.rounds) {
    double all = 0;
    double moving = 0;
    for (const auto& [name, seconds] : round.parts) {
      all += seconds;
      if (name == "upload" || name == "download" || name == "communication") moving += seconds;
    }
    if (all > 0) shares.push_back(moving / all);
  }
  return shares.empty() ? std::nullopt : std::optional{median(shares)};
}

/// The fastest plan of FFTW on one thread, for each problem.
std::map<Case, double> serial_speeds(const Subject* cpu) {
  std::map<Case, double> speeds;
  for (const Result* result : cpu != nullptr ? measured_of(*cpu, "fft.2d") : std::vector<const Result*>{}) {
    if (result->which.variant != "fftw" || !has(result->which, "threads", 1)) continue;
    double& best = speeds[problem_of(result->which)];
    best = std::max(best, result->speed());
  }
  return speeds;
}

Table::Row fft_row(const Subject& subject, const std::string& way, const Result& result, double serial) {
  Case total = result.which;
  total.params["timing"] = "total";
  const auto found = subject.results.find(total);
  const Result* with = found != subject.results.end() && found->second.speed() > 0 ? &found->second : nullptr;
  const auto share = moving_share(with != nullptr ? *with : result);
  const auto& cold_start = result.rounds.front().cold_start;
  return {{way},
          {fmt::format("{}", number(total, "n"))},
          {times_text(result.speed() / serial), Tint::none, "", result.speed() / serial},
          {with != nullptr ? times_text(with->speed() / serial) : ""},
          {share ? fmt::format("{:.0f}%", 100 * *share) : ""},
          {cold_start.contains("plan") ? figure(1000 * cold_start.at("plan")) : ""}};
}

Section fft_study(const Survey& survey) {
  Section section{"Study: how much faster than serial FFTW?"};
  Chart chart{.title = "fft.2d without transfers",
              .value_label = "speed-up over FFTW on one thread",
              .x_label = "n",
              .log_x = true,
              .log_value = true};
  std::vector<Table> tables;
  for (const Subject& subject : survey.subjects()) {
    const auto serial = serial_speeds(survey.cpu_of(subject));
    std::map<std::string, std::vector<const Result*>> by_way;
    for (const Result* result : measured_of(subject, "fft.2d")) {
      if (serial.contains(problem_of(result->which)) && has(result->which, "timing", "kernel")) {
        by_way[trimmed(result->which.variant + " " + settings_text(result->which))].push_back(result);
      }
    }
    std::erase_if(by_way, [](const auto& way) { return way.second.size() < 2; });
    if (by_way.empty()) continue;

    Table table{
        .heading =
            {{"variant"}, {"n"}, {"speed-up"}, {"with transfers"}, {"spent moving data"}, {"planning, ms"}},
        .caption = subject.label};
    for (const auto& [way, results] : by_way) {
      Chart::Series series{way + " on " + subject.device.id, chart.series.size(), tables.size()};
      for (const Result* result : results) {
        const double mark = serial.at(problem_of(result->which));
        series.points.push_back({number(result->which, "n"), result->speed() / mark});
        table.rows.push_back(fft_row(subject, way, *result, mark));
      }
      if (subject.number < most_charted) chart.series.push_back(series);
    }
    const Table::Row best =
        std::ranges::max(table.rows, {}, [](const Table::Row& row) { return row[2].value; });
    const std::string moving = fmt::format(
        "; with transfers it is {}, and {} of the time goes to moving data", best[3].text, best[4].text);
    section.say(fmt::format("{} reaches {} serial FFTW, with {} at n = {}{}.", subject.label, best[2].text,
                            best[0].text, best[1].text, best[3].text.empty() ? "" : moving));
    tables.push_back(table);
  }
  section.add(chart);
  for (const Table& table : tables) section.add(table);
  finish(section,
         "cuFFT and MPI at 30 to 80 times serial FFTW, and cuFFT with far less communication (2010).");
  return section;
}

Section montecarlo_study(const Survey& survey) {
  Section section{"Study: how many samples does a decimal cost?"};
  // A seed gives every device the same estimate, so one point stands for all.
  std::map<double, std::map<double, const Result*>> by_radius;
  std::vector<std::string> rates;
  for (const Subject& subject : survey.subjects()) {
    std::map<std::string, double> fastest;
    for (const Result* result : measured_of(subject, "montecarlo.circle")) {
      if (!result->accuracy.contains("error") || !result->accuracy.contains("standard_error")) continue;
      by_radius[number(result->which, "radius")].emplace(number(result->which, "samples"), result);
      double& rate = fastest[trimmed(result->which.variant + " " + settings_text(result->which))];
      rate = std::max(rate, result->speed());
    }
    for (const auto& [way, rate] : fastest) {
      rates.push_back(fmt::format("{} for {} on {}", figure(rate), way, subject.label));
    }
  }
  std::erase_if(by_radius, [](const auto& sweep) { return sweep.second.size() < 2; });
  if (by_radius.empty()) return section;

  Chart chart{.title = "The error of the circle's area",
              .value_label = "error",
              .x_label = "samples",
              .log_x = true,
              .log_value = true};
  Table table{.heading = {{"radius"}, {"samples"}, {"estimate"}, {"error"}, {"standard error"}},
              .text_columns = 0};
  for (const auto& [radius, sweep] : by_radius) {
    Chart::Series errors{fmt::format("radius {}, true error", radius), chart.series.size() / 2, 0, false};
    Chart::Series expected{fmt::format("radius {}, standard error", radius), errors.colour, 1};
    for (const auto& [samples, result] : sweep) {
      const double error = result->accuracy.at("error");
      const double standard_error = result->accuracy.at("standard_error");
      if (error != 0) errors.points.push_back({samples, std::abs(error)});
      expected.points.push_back({samples, standard_error});
      table.rows.push_back({{fmt::format("{}", radius)},
                            {fmt::format("{:g}", samples)},
                            {to_string(result->answer.value_or("")).substr(0, 11)},
                            {fmt::format("{:+.2e}", error), Tint::none, "", error},
                            {fmt::format("{:.2e}", standard_error)}});
    }
    // Four decimals are right when the error is below half of the fourth; two standard errors cover 95% of
    // runs.
    const Chart::Point& last = expected.points.back();
    section.say(
        fmt::format("With radius {}, {:g} samples are {} off. Four decimals, 19 times in 20, take {:.1e}.",
                    radius, last.x, table.rows.back()[3].text, last.x * std::pow(1.96 * last.y / 5e-5, 2)));
    chart.series.insert(chart.series.end(), {errors, expected});
  }
  section.say("Gsample/s: " + join(rates, "; ") + ".");
  section.add(chart);
  section.add(table);
  finish(section, "four decimals from 1e10 to 1e11 samples.");
  return section;
}

std::string crossover_text(const std::vector<Chart::Point>& points) {
  const auto last_loss =
      std::find_if(points.rbegin(), points.rend(), [](const Chart::Point& point) { return point.y <= 1; });
  if (last_loss == points.rbegin()) {
    return fmt::format("does not win at the largest size ({} at n = {})", times_text(points.back().y),
                       points.back().x);
  }
  return fmt::format("wins from n = {}{} ({} at the largest)", last_loss.base()->x,
                     last_loss == points.rend() ? ", the smallest measured" : "",
                     times_text(points.back().y));
}

Section crossover_study(const Survey& survey) {
  Section section{"Study: from which size does the device win?"};
  Chart chart{.title = "math.vector_add",
              .value_label = "speed-up over the CPU",
              .x_label = "n",
              .log_x = true,
              .log_value = true};
  for (const Subject& subject : survey.subjects()) {
    const Subject* cpu = survey.cpu_of(subject);
    if (cpu == nullptr || subject.device.backend == "cpu") continue;
    std::array<Chart::Series, 2> sweeps{{{subject.label + ", kernel alone", subject.number, 0},
                                         {subject.label + ", with transfers", subject.number, 1}}};
    for (const auto& [row, result] : subject.rows) {
      const Result* theirs = cpu->measured(row);
      if (row.which.benchmark != "math.vector_add" || !row.is_plain() || theirs == nullptr ||
          result->speed() == 0) {
        continue;
      }
      sweeps.at(has(row.which, "timing", "total") ? 1 : 0)
          .points.push_back({number(row.which, "n"), result->speed() / theirs->speed()});
    }
    for (const Chart::Series& sweep : sweeps) {
      if (sweep.points.size() < 3) continue;
      section.say(sweep.name + ", " + crossover_text(sweep.points) + ".");
      if (subject.number < most_charted) chart.series.push_back(sweep);
    }
  }
  section.add(chart);
  finish(section, "the GPU can lose.");
  return section;
}

}  // namespace

std::vector<Section> study_sections(const Survey& survey) {
  return {string_study(survey), fft_study(survey), montecarlo_study(survey), crossover_study(survey)};
}

}  // namespace clgauge
