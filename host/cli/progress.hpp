#pragma once

#include <map>
#include <string>

#include "cli/commands.hpp"
#include "report/text_table.hpp"
#include "runner/campaign.hpp"

namespace clgauge {

/// Shows a run on stderr: a line for each result as it first arrives, and on a terminal a bar with the time
/// left. If it is quiet, it shows only warnings and what is said after the run.
class Progress final : public Display {
 public:
  explicit Progress(bool quiet = false) : quiet_(quiet) {}
  ~Progress() override { erase_bar(); }

  /// Announces the rounds that a campaign lacks. `side` begins each of its lines.
  void expect(const Campaign& campaign, const std::string& side);
  void expect(const Result& result, uint64_t rounds) override {
    tasks_[&result].rounds_left = rounds;
    announcing_ = true;
  }
  void say(const std::string& line) override;
  void erase_bar();

  void starting(const Result& result) override;
  void tick() override;
  void finished(const Result& result) override;
  void warn(const std::string& text) override;
  void replanned(const Campaign& campaign) override { expect(campaign, std::string(sides_[&campaign])); }
  void next_stage(const Campaign& campaign) override;

 private:
  struct Task {
    std::string side;  ///< Tells the runs of `ab` apart.
    uint64_t rounds_left = 0;
    std::string label;
    bool is_generated = false;  ///< It is one of hundreds, and gets a line only if it fails.
    double seconds = 0;         ///< That a further round will take; 0 before the first.
  };
  void write_line(const std::string& line);
  double seconds_left() const;
  size_t rounds_left() const;

  bool quiet_;
  bool announcing_ = false;  ///< Rounds are expected and the first has not started, so `say` tells of them.
  Screen screen_ = screen_of(stderr);
  std::map<const Result*, Task> tasks_;
  std::map<const Campaign*, std::string> sides_;
  size_t done_ = 0;
  std::string current_;
  std::string current_round_;
  Stopwatch whole_;
  Stopwatch current_time_;
  bool bar_shown_ = false;
};

}  // namespace clgauge
