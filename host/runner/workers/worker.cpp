#include "runner/workers/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/icd.hpp"
#include "os/paths.hpp"
#include "os/terminal.hpp"
#include "results/backends.hpp"
#include "runner/workers/oclgrind.hpp"

namespace clgauge {
namespace {

using namespace std::chrono_literals;

constexpr std::streamoff log_limit_bytes = 16 << 10;

/// A deadline that leaves out the time for which this process was suspended or frozen. It must be asked
/// several times a second: a longer gap is such a time.
class Deadline {
 public:
  explicit Deadline(Seconds timeout) : left_(timeout) {}
  bool has_passed() {
    left_ -= std::min(std::exchange(since_asked_, {}).elapsed(), Seconds{1});
    return left_ < Seconds{0};
  }

 private:
  Seconds left_;
  Stopwatch since_asked_;
};

os::Command command_for(const Driver& driver, const std::filesystem::path& folder) {
  os::Environment environment = driver.environment;
  if (!driver.icd_library.empty()) os::icd::choose(driver.icd_library, folder, environment);
  if (driver.icd_library.find("oclgrind") != std::string::npos) oclgrind::configure(environment);
  // Idle OpenMP threads that spin would take cores from a CPU runtime while it is timed.
  if (backend_facts(driver.backend).runs_kernels) environment.emplace("OMP_WAIT_POLICY", "passive");
  const std::vector<std::string> own{paths::worker(driver.backend).string()};
  return {driver.command.empty() ? own : driver.command, environment, folder / "output.log",
          folder / "output.log"};
}

}  // namespace

Worker::Worker(const Driver& driver, std::function<void()> tick)
    : process_(command_for(driver, folder_.path())),
      tick_(std::move(tick)),
      prints_more_(!driver.command.empty()) {}

protocol::Reply Worker::list_devices(Seconds timeout) { return await("listing devices", timeout); }

protocol::Reply Worker::ask(const protocol::Request& request, Seconds timeout) {
  process_.channel().send(encode(request));
  return await(std::holds_alternative<protocol::Open>(request) ? "opening the device" : "preparing", timeout);
}

Outcome Worker::await_outcome(Seconds timeout) {
  Outcome outcome = await("starting", timeout).outcome;
  // Asking a launcher to end while it is ending by itself would leave its files behind.
  if (outcome.status == Status::timed_out || !process_.wait(5s)) close(Seconds{5});
  return outcome;
}

protocol::Reply Worker::await(std::string stage, Seconds timeout) {
  Deadline deadline(timeout);
  protocol::Reply reply;
  for (std::string line;;) {
    if (os::stop_requested()) throw Interrupted{};
    if (deadline.has_passed()) {
      reply.stage = stage;
      reply.outcome.status = Status::timed_out;
      reply.outcome.message =
          fmt::format("no answer within {:g} s (--timeout), while {}", timeout.count(), stage);
      break;
    }
    const auto received = process_.channel().receive(line, 200ms);
    if (received == os::Channel::Received::line) {
      if (prints_more_ && !line.starts_with(R"({"stage")")) continue;
      try {
        reply = protocol::decode_reply(line);
      } catch (const InputError& garbled) {
        reply.outcome = {.status = Status::crashed, .message = garbled.what()};
        break;
      }
      if (reply.stage.empty()) break;
      stage = reply.stage;
    } else if (received == os::Channel::Received::closed || process_.wait(0ms)) {
      return {.outcome = explain_silence(reply.outcome, stage)};
    } else if (tick_) {
      tick_();
    }
  }
  reply.printed = take_log();
  if (is_failure(reply.outcome.status)) {
    reply.outcome.rounds.clear();
    reply.outcome.log = trimmed(reply.outcome.log + "\n" + reply.printed);
  }
  return reply;
}

Outcome Worker::explain_silence(Outcome so_far, const std::string& stage) {
  const auto ending = process_.wait(2s);
  so_far.status = Status::crashed;
  so_far.rounds.clear();
  so_far.log = trimmed(take_log());
  so_far.message = fmt::format("the worker ended with {} while {}",
                               ending ? ending->describe() : "a closed channel", stage);
  constexpr std::string_view loader_says = "error while loading shared libraries: ";
  // The loader and the shell both end like this when they do not find something.
  if (ending && ending->code == 127 &&
      (so_far.log.ends_with("not found") || so_far.log.find(loader_says) != std::string::npos)) {
    const size_t at = so_far.log.find(loader_says);
    so_far.status = Status::unsupported;
    so_far.message =
        split(so_far.log.substr(at == std::string::npos ? 0 : at + loader_says.size()), '\n').front();
  }
  return so_far;
}

/// The end of what the worker has printed since the last call.
std::string Worker::take_log() {
  std::ifstream log(log_path(), std::ios::binary | std::ios::ate);
  const std::streamoff end = std::max<std::streamoff>(log.tellg(), log_taken_);
  const std::streamoff start = std::max(std::exchange(log_taken_, end), end - log_limit_bytes);
  std::string text(end - start, '\0');
  log.seekg(start).read(text.data(), std::ssize(text));
  return text;
}

std::optional<std::string> Worker::close(Seconds timeout) {
  process_.channel().finish_sending();
  for (Deadline deadline(timeout); !deadline.has_passed() && !os::stop_requested();) {
    const auto ending = process_.wait(100ms);
    if (ending) {
      return ending->clean() ? std::nullopt
                             : std::optional{"ended with " + ending->describe() + " while exiting"};
    }
  }
  return os::stop_requested() ? std::nullopt
                              : std::optional<std::string>{"hung while exiting, and was killed"};
}

}  // namespace clgauge
