// api.call notices a driver that does not wait.

#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// It holds back the first of a launch's two steps until the second is over, as a driver may that does not
/// wait.
class Hasty : public Relay {
 public:
  Hasty() : Relay(pocl()) {}

  void download(QueueIndex queue, HostSpan to, const Memory& from, size_t offset) override {
    if (!is_timing_) return Relay::download(queue, to, from, offset);
    held_.emplace_back([=, this, &from] { Relay::download(queue, to, from, offset); });
  }
  void copy(QueueIndex queue, const Memory& to, const Memory& from, size_t bytes) override {
    if (!is_timing_ || std::exchange(is_second_step_, false)) return Relay::copy(queue, to, from, bytes);
    held_.emplace_back([=, this, &to, &from] { Relay::copy(queue, to, from, bytes); });
  }
  void depend(QueueIndex, QueueIndex) override { is_second_step_ = true; }
  std::optional<Seconds> time(const std::function<void()>& enqueue) override {
    is_timing_ = true;
    const auto time = Relay::time(enqueue);
    is_timing_ = false;
    for (const auto& command : std::exchange(held_, {})) command();
    finish();
    return time;
  }

 private:
  bool is_timing_ = false;
  bool is_second_step_ = false;
  std::vector<std::function<void()>> held_;
};

}  // namespace

TEST_CASE("an event or a callback or a dependency that does not wait is wrong") {
  for (const Case& bench_case : cases_of("api.call", {"call=event,callback,dependency,out_of_order"})) {
    CAPTURE(label(bench_case));
    Hasty hasty;
    Workbench workbench(hasty, {});
    CHECK(execute(built_in(), {.bench_case = bench_case}, workbench, [](const auto&, const auto&) {
          }).status == Status::wrong);
  }
}

}  // namespace clgauge::test
