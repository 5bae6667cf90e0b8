#include "cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/scaled_unit.hpp"
#include "report/summary.hpp"

namespace clgauge {
namespace {

/// Of the `seconds` that a case's first round has taken, what the others will take too.
double repeated_part(const Result& result, double seconds) {
  if (result.rounds.size() != 1) return seconds;
  const Round& round = result.rounds.front();
  for (const char* step : {"compile", "first_launch", "reference"}) {
    if (const double* once = find_in(round.cold_start, step)) seconds -= *once;
  }
  const double timed = mean(round.seconds) * static_cast<double>(round.batch * round.seconds.size());
  return std::max(seconds / static_cast<double>(std::max<size_t>(result.alternatives.size(), 1)), 2 * timed);
}

}  // namespace

void Progress::expect(const Campaign& campaign, const std::string& side) {
  sides_[&campaign] = side;
  std::erase_if(tasks_, [&](const auto& task) { return task.second.side == side; });
  const BenchmarkTable& benchmarks = campaign.results().benchmarks;
  for (const Result& result : campaign.results().results) {
    tasks_[&result] = {side, campaign.rounds_left(result), benchmarks.label(result.bench_case),
                       benchmarks.numbering_axis(result.bench_case) != nullptr};
  }
  announcing_ = rounds_left() > 0;
}

void Progress::next_stage(const Campaign& campaign) {
  if (!quiet_) say(sides_[&campaign] + "The next stage starts from the best settings so far");
}

void Progress::erase_bar() {
  if (std::exchange(bar_shown_, false)) print_message("\r\x1b[K");
}

void Progress::say(const std::string& line) {
  // An empty line ends a run, even one that was stopped before its first round.
  announcing_ &= !line.empty();
  if (!quiet_ || !announcing_) write_line(line);
}

void Progress::write_line(const std::string& line) {
  erase_bar();
  print_message(line + "\n");
}

void Progress::warn(const std::string& text) {
  write_line(screen_.paint("warning: ", Tint::caution) + printable(text));
}

size_t Progress::rounds_left() const {
  size_t rounds = 0;
  for (const auto& [result, task] : tasks_) rounds += task.rounds_left;
  return rounds;
}

/// A case that has not run yet is taken to last as long as the others do.
double Progress::seconds_left() const {
  std::vector<double> known;
  for (const auto& [result, task] : tasks_) {
    if (task.seconds > 0) known.push_back(task.seconds);
  }
  const double so_far = whole_.elapsed().count() / static_cast<double>(done_);
  const double usual = known.empty() ? so_far : mean(known);
  // The first cases also pay for starting the driver.
  const double first = std::min(so_far, 3 * usual);
  double seconds = 0;
  for (const auto& [result, task] : tasks_) {
    seconds += static_cast<double>(task.rounds_left) * (task.seconds > 0 ? task.seconds : usual);
    if (task.seconds == 0 && task.rounds_left > 0) seconds += first - usual;
  }
  return std::max(seconds - std::min(current_time_.elapsed().count(), so_far), 0.0);
}

void Progress::starting(const Result& result) {
  announcing_ = false;
  if (quiet_) return;
  current_ = printable(tasks_[&result].side + result.device + " " + tasks_[&result].label);
  current_time_ = {};
  const std::string round = fmt::format("round {}", result.rounds.size() + 1);
  const bool begins_round =
      std::exchange(current_round_, round) != round && !result.rounds.empty() && done_ > 0;
  constexpr size_t enough_to_tell = 7;
  const bool can_first_tell = done_ == enough_to_tell && rounds_left() > 10 * enough_to_tell;
  if (screen_.columns == 0 && (begins_round || can_first_tell)) {
    say(fmt::format("{}, about {} left", round, clock_text(seconds_left())));
  }
  tick();
}

void Progress::tick() {
  if (screen_.columns == 0 || quiet_) return;
  const size_t columns = std::max<size_t>(screen_of(stderr).columns, 2);
  const double share =
      static_cast<double>(done_) / static_cast<double>(std::max<size_t>(done_ + rounds_left(), 1));
  const size_t cells = std::min<size_t>(24, columns / 4);
  std::string filled;
  std::string empty;
  for (size_t i = 0; i < cells; ++i) {
    const bool is_done = static_cast<double>(i) + 0.5 < share * static_cast<double>(cells);
    (is_done ? filled : empty) += is_done ? "━" : "─";
  }
  std::string text =
      fmt::format(" {:3.0f}%  {}  {}  {}", 100 * share,
                  done_ > 0 ? clock_text(seconds_left()) + " left" : "starting", current_round_, current_);
  text.resize(fitting_start(text, columns - cells - 1).bytes);
  print_message("\r" + screen_.paint(filled, Tint::good) + screen_.paint(empty, Tint::dim) + printable(text) +
                "\x1b[K");
  bar_shown_ = true;
}

void Progress::finished(const Result& result) {
  Task& task = tasks_[&result];
  task.rounds_left = result.status == Status::ok && task.rounds_left > 0 ? task.rounds_left - 1 : 0;
  task.seconds = repeated_part(result, current_time_.elapsed().count());
  ++done_;
  if (quiet_ || (result.is_open() && (result.status == Status::not_run || result.rounds.size() > 1))) return;
  if (task.is_generated && !is_failure(result.status)) return;

  const auto value = result.value();
  const ScaledUnit unit = ScaledUnit::of(result.unit, value.value_or(0));
  const std::string outcome = value
                                  ? fmt::format("{:>9} {}", unit.number(*value), unit.name)
                                  : fmt::format("{}: {}", to_string(result.status),
                                                result.finding ? result.finding->construct : result.message);
  // The device and a value with its unit take 31 columns.
  const size_t case_columns = screen_.columns == 0 ? 52 : std::clamp<size_t>(screen_.columns, 51, 83) - 31;
  say(fmt::format("{} {:<{}} {}", screen_.paint(fmt::format("{}{:<9}", task.side, result.device), Tint::dim),
                  task.label, case_columns, screen_.paint(outcome, tint_of(result.status))));
}

}  // namespace clgauge
