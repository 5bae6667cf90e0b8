#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace clgauge::os {

/// Lines of text between a supervisor and a worker, apart from the streams that drivers print to.
class Channel {
 public:
  /// The descriptor under which a worker inherits its end.
  static constexpr int worker_fd = 3;

  explicit Channel(Descriptor socket = Descriptor{}) : socket_(std::move(socket)) {}
  /// A worker's end. From here on the worker and its children are killed if the supervisor goes away.
  static Channel to_supervisor();

  /// A line for a peer that is gone is dropped; the next `receive` reports the closed channel.
  void send(std::string line);
  void finish_sending();

  enum class Received { line, nothing_yet, closed };
  Received receive(std::string& line, std::chrono::milliseconds patience);

 private:
  Descriptor socket_;
  std::string pending_;
};

}  // namespace clgauge::os
