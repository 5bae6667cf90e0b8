#include "os/sysfs.hpp"

#include <glob.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>

namespace clgauge::os {
namespace fs = std::filesystem;

namespace {

std::vector<fs::path> matching(const fs::path& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// 0 if there is none.
double first_number(const fs::path& pattern) {
  for (const auto& file : matching(pattern)) {
    if (double number = 0; std::ifstream(file) >> number) return number;
  }
  return 0;
}

struct Sensor {
  const char* name;
  const char* file;
  double scale;
};
constexpr std::array<Sensor, 9> sensors{{{"clock_mhz", "hwmon/*/freq1_input", 1e-6},
                                         {"clock_mhz", "drm/card*/gt_act_freq_mhz", 1},
                                         {"clock_mhz", "tile0/gt0/freq0/act_freq", 1},
                                         {"power_watts", "hwmon/*/power1_average", 1e-6},
                                         {"power_watts", "hwmon/*/power1_input", 1e-6},
                                         {"energy_joules", "hwmon/*/energy[12]_input", 1e-6},
                                         {"temperature_c", "hwmon/*/temp[12]_input", 1e-3},
                                         {"pcie_lanes", "current_link_width", 1},
                                         {"pcie_generation", "current_link_speed", 1}}};

struct Maker {
  const char* pci_id;
  const char* name;
  const char* node;
  const char* package;
};
constexpr std::array<Maker, 3> makers{
    {{"0x10de", "An NVIDIA", "dev/nvidiactl",
      "NVIDIA's driver with its OpenCL library (nvidia-opencl-icd on Debian)"},
     {"0x1002", "An AMD", "dev/kfd", "rocm-opencl-icd or mesa-opencl-icd"},
     {"0x8086", "An Intel", "dev/dri/renderD*", "intel-opencl-icd"}}};

std::string obstacle(const Maker& maker, const fs::path& root) {
  const auto nodes = matching(root / maker.node);
  if (nodes.empty()) {
    return "/" + std::string(maker.node) +
           " is missing. Load its kernel driver, or pass the device into the container";
  }
  if (access(nodes.front().c_str(), R_OK | W_OK) != 0) {
    return "you may not open " + nodes.front().string() +
           ". Join the group that owns it, usually render or video";
  }
  return "no OpenCL driver lists it. Install " + std::string(maker.package);
}

}  // namespace

SensorReading read_sensors(const std::string& pci_address, const fs::path& root) {
  const fs::path card = root / "sys/bus/pci/devices" / pci_address;
  SensorReading reading;
  for (const auto& [name, file, scale] : sensors) {
    if (const double number = first_number(card / file); number > 0) {
      reading.values.emplace(name, number * scale);
    }
  }
  // The link's speed is in GT/s: 2.5, 5, 8, and from there on doubling.
  if (const auto link = reading.values.find("pcie_generation"); link != reading.values.end()) {
    link->second = link->second < 4 ? 1 : std::round(std::log2(link->second));
  }
  for (const char* pattern : {"drm/card*/gt/gt0/throttle_reason_*", "tile0/gt0/freq0/throttle/reason_*"}) {
    for (const auto& file : matching(card / pattern)) {
      const std::string reason = file.string().substr(file.string().rfind("reason_") + 7);
      if (reason != "status" && first_word(file) == "1") reading.throttled_by.insert(reason);
    }
  }
  return reading;
}

std::vector<std::string> why_no_gpu(const fs::path& root) {
  std::vector<std::string> reasons;
  for (const Maker& maker : makers) {
    for (const auto& card : matching(root / "sys/bus/pci/devices/*")) {
      // Display controllers, and processing accelerators.
      const std::string kind = first_word(card / "class").substr(0, 4);
      if (first_word(card / "vendor") != maker.pci_id || (kind != "0x03" && kind != "0x12")) continue;
      reasons.push_back(std::string(maker.name) + " GPU is at PCI " + card.filename().string() + ", but " +
                        obstacle(maker, root) + ".");
      break;
    }
  }
  if (reasons.empty()) reasons.emplace_back("No GPU of AMD, Intel or NVIDIA is on this machine's PCI bus.");
  return reasons;
}

}  // namespace clgauge::os
