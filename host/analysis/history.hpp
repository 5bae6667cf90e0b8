#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/circumstances.hpp"

namespace clgauge {

struct HistoryFindings {
  struct Run {
    std::string file;
    RunInfo info;
    std::vector<DeviceInfo> devices;  ///< Its own, and then those that vanished in it.
    bool complete;
  };
  /// One result, without its rounds.
  struct Point {
    uint32_t run;     ///< An index in `runs`.
    uint32_t device;  ///< An index in that run's devices.
    Status status;
    int revision;
    float log_speed;   ///< Of the median, which is the result's value.
    float level;       ///< The trimmed mean of the rounds' log speeds, in which changes are sought.
    float variance;    ///< Of `level`; negative for a single round.
    uint32_t kernels;  ///< A hash of their sources and parameters.
    bool has_speed;
    bool disturbed;
    bool host_bound;
    uint32_t choice;  ///< A hash of its kernel parameters.
    /// The log speeds of the other parameters that its first round tried, by their hashes.
    std::map<uint32_t, float> trials;
  };
  /// One case on one device, through the runs.
  struct Series {
    Case bench_case;
    std::string label;
    std::string unit;
    bool higher_is_better;
    std::vector<Point> points;
  };
  enum class Kind { broken, step, drift, fixed };
  struct Event {
    Kind kind;
    size_t series;
    Point point;  ///< The first that shows it.
    std::optional<double> change_percent;
    std::vector<Change> differences;  ///< From the run before it that has the case.
  };

  /// A case that is not `ok` in the latest run that has it, and no limit of the device is the cause.
  struct Failure {
    size_t series;
    Point since;
    size_t runs;
  };

  double threshold_percent;
  std::vector<Run> runs;  ///< In the order in which they started.
  std::vector<Series> series;
  std::vector<Event> events;  ///< In the order of their runs.
  std::vector<Failure> failures;

  const DeviceInfo& device_of(const Point& point) const { return runs[point.run].devices[point.device]; }
};

std::string_view to_string(HistoryFindings::Kind kind);

/// A series of runs, which may be added in any order. It keeps a few numbers for each result.
class History {
 public:
  void add(const std::string& file, const Results& results);
  HistoryFindings judge(double threshold_percent) &&;

 private:
  /// What the points of a series must agree in, apart from their device.
  using SeriesKey = std::tuple<Case, std::string, bool>;
  struct Entry {
    HistoryFindings::Run run;
    std::vector<std::pair<const SeriesKey*, HistoryFindings::Point>> points;
  };

  std::vector<Entry> entries_;
  std::map<SeriesKey, std::string> labels_;
};

}  // namespace clgauge
