#include "device/telemetry.hpp"

#include <condition_variable>
#include <mutex>

#include "base/statistics.hpp"
#include "device/nvml.hpp"

namespace clgauge {

Sensors find_sensors(const DeviceInfo& device) {
  if (Sensors sensors = nvml::sensors_of(device)) return sensors;
  if (!device.pci || os::read_sensors(*device.pci).values.empty()) return {};
  return [address = *device.pci] { return os::read_sensors(address); };
}

ConditionWatch watch_condition(const DeviceInfo& device) {
  if (ConditionWatch watch = nvml::condition_watch(device)) return watch;
  return [address = device.pci] { return address ? os::read_condition(*address) : os::Condition{}; };
}

DeviceInfo identified(DeviceInfo device) {
  if (device.pci) {
    device.serial = os::card_attribute(*device.pci, "serial_number");
    device.vbios = os::card_attribute(*device.pci, "vbios_version");
  }
  nvml::identify(device);
  return device;
}

std::set<std::string> believable_throttling(const os::SensorReading& reading, double full_mhz) {
  const auto clock = reading.values.find("clock_mhz");
  const bool at_full_clock =
      clock != reading.values.end() && full_mhz > 0 && clock->second >= throttled_clock_share * full_mhz;
  return at_full_clock ? std::set<std::string>{} : reading.throttled_by;
}

SensorWatch::SensorWatch(Sensors sensors) : sensors_(std::move(sensors)) {
  if (!sensors_) return;
  reader_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wake;
    // The first reading waits for the clocks to rise, and the others are rare, since each takes the driver's
    // time.
    for (Seconds pause{0.03}; !wake.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
         pause = Seconds{0.1}) {
      take_reading();
    }
  });
}

void SensorWatch::take_reading() { readings_.emplace_back(watching_.elapsed(), sensors_()); }

os::SensorReading SensorWatch::stop() {
  if (!sensors_) return {};
  reader_ = {};
  if (readings_.empty()) take_reading();

  os::SensorReading summary;
  std::map<std::string, std::vector<double>> series;
  for (auto& [time, reading] : readings_) {
    for (const auto& [name, value] : reading.values) series[name].push_back(value);
    summary.throttled_by.merge(reading.throttled_by);
  }
  const auto energy = series.extract("energy_joules");
  for (const auto& [name, values] : series) summary.values[name] = median(values);
  if (energy && energy.mapped().size() > 1) {
    const Seconds span = readings_.back().first - readings_.front().first;
    summary.values.emplace("power_watts", (energy.mapped().back() - energy.mapped().front()) / span.count());
  }
  return summary;
}

}  // namespace clgauge
