#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/job.hpp"

/// What a supervisor and a worker say to each other, as one line of JSON a message.
namespace clgauge::protocol {

/// The first request.
struct Open {
  uint64_t device_index = 0;
  std::string store_folder;
  /// Each reply is to have the card's condition, and the first the device with its serial number.
  bool watches_condition = false;
};
/// Builds a job's kernels, and runs nothing.
struct Build {
  Job job;
};
struct Measure {
  Job job;
};
using Request = std::variant<Open, Build, Measure>;

/// A worker begins with a reply that lists its devices. A reply with a stage is news of a request under way;
/// one without ends the request, and its outcome says how.
struct Reply {
  std::string stage;
  std::vector<DeviceInfo> devices;
  Outcome outcome;
  std::optional<double> compile_seconds;  ///< For `Build`, unless the kernels could not be built.
  os::Condition condition;
  std::string printed;  ///< By the worker meanwhile. The supervisor reads it from the log.
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& line);
Reply decode_reply(const std::string& line);

}  // namespace clgauge::protocol
