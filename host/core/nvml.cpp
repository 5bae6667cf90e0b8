// Few machines have nvml.h, so the types of the few calls are spelt out here. Each returns 0 for success.

#include "core/nvml.hpp"

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "os/library.hpp"

namespace clgauge::nvml {
namespace {

using Card = void*;
constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int die_sensor = 0;

/// False if NVML, the function or the answer is missing. Some containers lack the first, and some cards the
/// last.
template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  try {
    static const os::Library library("libnvidia-ml.so.1");
    static const bool started = library.function<int()>("nvmlInit_v2")() == 0;
    return started && library.function<int(Arguments...)>(name)(arguments...) == 0;
  } catch (const Unsupported&) {
    return false;
  }
}

template <class... Selector>
std::optional<unsigned> ask(const char* name, Card card, Selector... selector) {
  unsigned answer = 0;
  return call(name, card, selector..., &answer) ? std::optional{answer} : std::nullopt;
}

Card card_of(const DeviceInfo& device) {
  Card card = nullptr;
  const bool found = device.architecture.starts_with("sm_") && device.uuid &&
                     call("nvmlDeviceGetHandleByUUID", ("GPU-" + *device.uuid).c_str(), &card);
  return found ? card : nullptr;
}

os::SensorReading read(Card card) {
  os::SensorReading reading;
  const auto note = [&](const char* name, std::optional<unsigned> answer, double scale = 1) {
    if (answer) reading.values[name] = *answer * scale;
  };
  note("clock_mhz", ask("nvmlDeviceGetClockInfo", card, sm_clock));
  note("power_watts", ask("nvmlDeviceGetPowerUsage", card), 1e-3);
  note("temperature_c", ask("nvmlDeviceGetTemperature", card, die_sensor));
  note("pcie_generation", ask("nvmlDeviceGetCurrPcieLinkGeneration", card));
  note("pcie_lanes", ask("nvmlDeviceGetCurrPcieLinkWidth", card));
  // The other bits say that the card is idle, or that its clocks were set on purpose.
  unsigned long long reasons = 0;
  call("nvmlDeviceGetCurrentClocksThrottleReasons", card, &reasons);
  for (const auto& [bits, name] :
       {std::pair{0x4U, "power cap"}, {0x8U, "hardware slowdown"}, {0x60U, "heat"}, {0x80U, "power brake"}}) {
    if ((reasons & bits) != 0) reading.throttled_by.insert(name);
  }
  return reading;
}

}  // namespace

std::optional<std::string> driver_version() {
  std::array<char, 96> text{};
  if (!call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) return std::nullopt;
  return text.data();
}

void complete(DeviceInfo& device) {
  Card card = card_of(device);
  if (card == nullptr) return;
  device.clock_mhz =
      std::max<size_t>(device.clock_mhz, ask("nvmlDeviceGetMaxClockInfo", card, sm_clock).value_or(0));
  // Data moves on both edges of the clock.
  const double bandwidth = 2e-3 * ask("nvmlDeviceGetMaxClockInfo", card, memory_clock).value_or(0) *
                           ask("nvmlDeviceGetMemoryBusWidth", card).value_or(0) / 8;
  device.memory_gb_per_second = std::max(device.memory_gb_per_second, bandwidth);
}

Sensors sensors_of(const DeviceInfo& device) {
  Card card = card_of(device);
  return card == nullptr ? Sensors{} : Sensors{[card] { return read(card); }};
}

}  // namespace clgauge::nvml
