// Few machines have nvml.h, so the types of the few calls are spelt out here. Each returns 0 for success.

#include "device/nvml.hpp"

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "os/library.hpp"
#include "os/load.hpp"

namespace clgauge::nvml {
namespace {

using Card = void*;
constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int die_sensor = 0;
constexpr int memory_slowdown = 2;
constexpr int since_driver_loaded = 0;
constexpr unsigned most_processes = 1024;

constexpr int unavailable = -1;
constexpr int none_found = 6;
constexpr int too_little_room = 7;
constexpr int card_is_lost = 15;
constexpr int needs_reset = 16;

/// `unavailable` if NVML or the function is missing, as in some containers.
template <class... Arguments>
int status_of(const char* name, Arguments... arguments) {
  try {
    static const os::Library library(os::library_file("nvidia-ml", 1));
    static const bool started = library.function<int()>("nvmlInit_v2")() == 0;
    return started ? library.function<int(Arguments...)>(name)(arguments...) : unavailable;
  } catch (const Unsupported&) {
    return unavailable;
  }
}

/// False if there is no answer.
template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  return status_of(name, arguments...) == 0;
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

std::set<unsigned> processes_on(Card card, const char* function) {
  struct Process {
    unsigned id;
    unsigned long long memory_bytes;
    unsigned gpu_instance, compute_instance;
  };
  std::vector<Process> processes(most_processes);
  unsigned count = most_processes;
  processes.resize(call(function, card, &count, processes.data()) ? count : 0);
  std::set<unsigned> ids;
  for (const Process& process : processes) ids.insert(process.id);
  return ids;
}

/// Nothing if the card does not keep count.
std::optional<std::set<unsigned>> busy_processes(Card card, std::chrono::system_clock::time_point since,
                                                 double share) {
  struct Usage {
    unsigned id;
    unsigned long long time_us;
    unsigned sm_percent, memory_percent, encoder_percent, decoder_percent;
  };
  std::vector<Usage> samples(most_processes);
  unsigned count = most_processes;
  const unsigned long long since_us = since.time_since_epoch() / std::chrono::microseconds{1};
  const int status = status_of("nvmlDeviceGetProcessUtilization", card, samples.data(), &count, since_us);
  if (status != 0 && status != none_found) return std::nullopt;
  samples.resize(status == 0 ? count : 0);
  std::set<unsigned> ids;
  for (const Usage& sample : samples) {
    if (sample.sm_percent >= 100 * share) ids.insert(sample.id);
  }
  return ids;
}

std::vector<std::string> other_users(Card card, std::chrono::system_clock::time_point since, double share) {
  std::set<unsigned> computing = processes_on(card, "nvmlDeviceGetComputeRunningProcesses_v2");
  const std::vector<std::string> unnamed{"another process that has the card open"};
  // In a container the ids are the host's, and only their number tells.
  if (computing.erase(os::process_id()) == 0)
    return computing.size() > 1 ? unnamed : std::vector<std::string>{};

  std::set<unsigned> others = processes_on(card, "nvmlDeviceGetGraphicsRunningProcesses_v2");
  others.erase(os::process_id());
  others.insert(computing.begin(), computing.end());
  if (others.empty()) return {};
  // The driver samples up to a second apart.
  const auto busy = busy_processes(card, since - std::chrono::seconds{1}, share);
  if (!busy) return computing.empty() ? std::vector<std::string>{} : unnamed;
  std::vector<std::string> causes;
  for (const unsigned id : *busy) {
    if (others.contains(id)) causes.push_back("another process on the card (" + os::process_label(id) + ")");
  }
  return causes;
}

void read_repairs(Card card, os::Condition& condition) {
  // Ampere and later remap rows. Earlier cards retire pages.
  std::array<unsigned, 4> rows{};
  if (auto& [corrected, uncorrected, pending, failed] = rows;
      call("nvmlDeviceGetRemappedRows", card, &corrected, &uncorrected, &pending, &failed)) {
    condition.insert(
        {{"repairs", corrected + uncorrected}, {"repair_pending", pending}, {"repair_failed", failed}});
    return;
  }
  for (const int cause : {0, 1}) {
    std::array<unsigned long long, 256> addresses{};
    unsigned count = addresses.size();
    const int status = status_of("nvmlDeviceGetRetiredPages", card, cause, &count, addresses.data());
    if (status == 0 || status == too_little_room) condition["repairs"] += count;
  }
  if (!condition.contains("repairs")) return;
  // The table has room for 64, and NVIDIA replaces a card that has 60.
  constexpr double most_retired_pages = 60;
  condition["repair_failed"] = condition["repairs"] >= most_retired_pages ? 1 : 0;
  condition["repair_pending"] = ask("nvmlDeviceGetRetiredPagesPendingStatus", card).value_or(0);
}

std::optional<unsigned> memory_temperature(Card card) {
  struct {
    unsigned id = 82, scope = 0;
    long long time_us = 0, latency_us = 0;
    int type = 0, status = unavailable;
    unsigned value = 0, rest_of_value = 0;
  } field;
  const bool is_known =
      call("nvmlDeviceGetFieldValues", card, 1, &field) && field.status == 0 && field.value > 0;
  return is_known ? std::optional{field.value} : std::nullopt;
}

/// Counts a card's Xid errors from now on. The driver frees the set of events when the worker ends.
class XidWatch {
 public:
  explicit XidWatch(Card card) {
    constexpr unsigned long long xid_events = 0x8;
    if (!call("nvmlEventSetCreate", &events_) || !call("nvmlDeviceRegisterEvents", card, xid_events, events_))
      events_ = nullptr;
  }

  const os::Condition& counts() {
    struct {
      Card card;
      unsigned long long type, xid;
      unsigned gpu_instance, compute_instance;
    } event{};
    // A broken card may send them without end.
    for (int i = 0; i < 1000 && events_ != nullptr && call("nvmlEventSetWait_v2", events_, &event, 0U); ++i)
      ++counts_["xid_" + std::to_string(event.xid)];
    return counts_;
  }

 private:
  void* events_ = nullptr;
  os::Condition counts_;
};

os::Condition read_condition(Card card) {
  os::Condition condition;
  const auto note = [&](const char* name, std::optional<unsigned> answer, double scale = 1) {
    if (answer) condition[name] = *answer * scale;
  };
  struct {
    unsigned long long total, free, used;
  } memory{};
  const int status = status_of("nvmlDeviceGetMemoryInfo", card, &memory);
  if (status == card_is_lost || status == needs_reset) return {{"lost", 1}};
  if (status == 0) condition["free_bytes"] = static_cast<double>(memory.free);
  note("power_limit_watts", ask("nvmlDeviceGetEnforcedPowerLimit", card), 1e-3);
  note("power_setting_watts", ask("nvmlDeviceGetPowerManagementLimit", card), 1e-3);
  note("power_default_watts", ask("nvmlDeviceGetPowerManagementDefaultLimit", card), 1e-3);
  // Both are what card and slot share.
  note("pcie_max_lanes", ask("nvmlDeviceGetMaxPcieLinkWidth", card));
  note("pcie_max_generation", ask("nvmlDeviceGetMaxPcieLinkGeneration", card));
  note("pcie_replays", ask("nvmlDeviceGetPcieReplayCounter", card));
  note("memory_temperature_c", memory_temperature(card));
  note("memory_temperature_limit_c", ask("nvmlDeviceGetTemperatureThreshold", card, memory_slowdown));
  for (const auto& [kind, name] : {std::pair{0, "ecc_corrected"}, {1, "ecc_uncorrected"}}) {
    if (unsigned long long count = 0;
        call("nvmlDeviceGetTotalEccErrors", card, kind, since_driver_loaded, &count))
      condition[name] = static_cast<double>(count);
  }
  read_repairs(card, condition);
  return condition;
}

std::string text_of(const char* function, Card card) {
  std::array<char, 96> text{};
  return call(function, card, text.data(), unsigned{text.size() - 1}) ? text.data() : "";
}

}  // namespace

std::optional<std::string> driver_version() {
  std::array<char, 96> text{};
  if (!call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) return std::nullopt;
  return text.data();
}

void complete(DeviceInfo& device) {
  Card card = card_of(device);
  // An integrated GPU's memory clock and bus width are not its memory's: a Jetson gives a clock of the GPU.
  if (card == nullptr || device.unified_memory) return;
  // Data moves on both edges of the clock.
  const double bandwidth = 2e-3 * ask("nvmlDeviceGetMaxClockInfo", card, memory_clock).value_or(0) *
                           ask("nvmlDeviceGetMemoryBusWidth", card).value_or(0) / 8;
  device.memory_gb_per_second = std::max(device.memory_gb_per_second, bandwidth);
}

Sensors sensors_of(const DeviceInfo& device) {
  Card card = card_of(device);
  return card == nullptr ? Sensors{} : Sensors{[card] { return read(card); }};
}

ConditionWatch condition_watch(const DeviceInfo& device) {
  Card card = card_of(device);
  if (card == nullptr) return {};
  return [card, xids = XidWatch(card)]() mutable {
    os::Condition condition = read_condition(card);
    const os::Condition& counts = xids.counts();
    condition.insert(counts.begin(), counts.end());
    return condition;
  };
}

void identify(DeviceInfo& device) {
  Card card = card_of(device);
  if (card == nullptr) return;
  device.serial = text_of("nvmlDeviceGetSerial", card);
  device.vbios = text_of("nvmlDeviceGetVbiosVersion", card);
}

InterferenceWatch interference_watch(const DeviceInfo& device, double share) {
  Card card = card_of(device);
  if (card == nullptr) return {};
  return [=]() -> Interference {
    return [=, since = std::chrono::system_clock::now()] { return other_users(card, since, share); };
  };
}

}  // namespace clgauge::nvml
