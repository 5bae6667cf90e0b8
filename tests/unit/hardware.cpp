// Limits and sensors. The sysfs trees here are made up from the drivers' documentation.

#include "device/limits.hpp"
#include "device/telemetry.hpp"
#include "os/load.hpp"
#include "os/posix/cgroup.hpp"
#include "results/device_match.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

void write_card(const Sandbox& sandbox, const std::string& address,
                const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) {
    sandbox.write("sys/bus/pci/devices/" + address + "/" + name, text + "\n");
  }
}

struct PciFunction {
  std::string vendor, speed, lanes;
};

/// The generation and lanes that are read for the last of these functions, each of which is behind the one
/// before it.
std::pair<double, double> link_of(const std::vector<PciFunction>& chain) {
  const Sandbox sandbox;
  std::string folder = "sys/devices/pci0000:00";
  for (size_t bus = 0; const auto& [vendor, speed, lanes] : chain) {
    folder += "/0000:0" + std::to_string(bus++) + ":00.0";
    sandbox.write(folder + "/vendor", "0x" + vendor + "\n");
    sandbox.write(folder + "/current_link_speed", speed + " GT/s PCIe\n");
    sandbox.write(folder + "/current_link_width", lanes + "\n");
  }
  const std::string address = fs::path(folder).filename();
  fs::create_directories(sandbox.path("sys/bus/pci/devices"));
  fs::create_directory_symlink("../../../../" + folder, sandbox.path("sys/bus/pci/devices/" + address));
  auto values = os::read_sensors(address, sandbox.path("")).values;
  return {values["pcie_generation"], values["pcie_lanes"]};
}

}  // namespace

TEST_CASE("the PCIe link is the slot's and not that to the card's own switch") {
  using Link = std::pair<double, double>;
  const PciFunction inside_arc{"8086", "2.5", "1"};
  CHECK(link_of({{"8086", "16.0", "16"}, {"8086", "16.0", "16"}, inside_arc, inside_arc}) == Link{4, 16});
  const PciFunction inside_radeon{"1002", "32.0", "16"};
  CHECK(link_of({{"1022", "8.0", "4"}, {"1002", "8.0", "4"}, inside_radeon, inside_radeon}) == Link{3, 4});
  // An older Radeon has no switch, and the board's switch is not the card's.
  CHECK(link_of({{"1022", "8.0", "8"}, {"1002", "8.0", "8"}}) == Link{3, 8});
  CHECK(link_of({{"1022", "8.0", "4"}, {"10b5", "8.0", "4"}, {"10b5", "5.0", "8"}, {"1002", "5.0", "8"}}) ==
        Link{2, 8});
  // A virtual machine shows the GPU alone.
  CHECK(link_of({{"1b36", "16.0", "32"}, inside_arc}) == Link{0, 0});
}

TEST_CASE("an AMD card's PCI domain is that of the one card that fits") {
  const Sandbox sandbox;
  const auto domain = [&] { return os::amd_pci_domain(0xc3, 0, 0, sandbox.path("")); };
  write_card(sandbox, "0000:c3:00.0", {{"class", "0x030000"}, {"vendor", "0x10de"}});
  write_card(sandbox, "0001:c3:00.0", {{"class", "0x060400"}, {"vendor", "0x1002"}});
  write_card(sandbox, "0002:c4:00.0", {{"class", "0x030000"}, {"vendor", "0x1002"}});
  CHECK_FALSE(domain());
  write_card(sandbox, "001a:c3:00.0", {{"class", "0x120000"}, {"vendor", "0x1002"}});
  CHECK(domain() == 0x1aU);
  write_card(sandbox, "001b:c3:00.0", {{"class", "0x038000"}, {"vendor", "0x1002"}});
  CHECK_FALSE(domain());
}

TEST_CASE("cards that share a UUID are matched by PCI address and a card that moves by its UUID") {
  const auto card = [](const char* uuid, const char* pci, const char* platform = "one") {
    return DeviceInfo{.name = "Arc", .platform = platform, .uuid = uuid, .pci = pci};
  };
  const auto indices = [](const std::vector<DeviceInfo>& before, const std::vector<DeviceInfo>& after) {
    std::string text;
    for (const auto& match : match_devices(before, after)) text += match ? std::to_string(match->index) : "-";
    return text;
  };
  CHECK(indices({card("u", "3"), card("u", "4")}, {card("u", "4"), card("u", "3")}) == "10");
  CHECK(indices({card("u", "3"), card("u", "4")}, {card("u", "4", "two"), card("u", "3", "two")}) == "10");
  CHECK(indices({card("u", "3"), card("u", "4")}, {card("u", "4")}) == "-0");
  CHECK(indices({card("u", "3"), card("v", "4")}, {card("v", "3"), card("u", "4")}) == "10");
}

TEST_CASE("peaks follow from the device's facts and the table and what is not known gives no figure") {
  DeviceInfo device{.architecture = "sm_90", .compute_units = 132, .clock_mhz = 1980};
  CHECK(2 * peak_of(device, Peak::fp32).value_or(0) == doctest::Approx(66.9e12).epsilon(0.001));
  CHECK(2 * peak_of(device, Peak::fp64).value_or(0) == doctest::Approx(33.45e12).epsilon(0.001));
  CHECK(peak_of(device, Peak::local).value_or(0) == doctest::Approx(33.45e12).epsilon(0.001));
  CHECK_FALSE(peak_of(device, Peak::memory));

  device = {.name = "AMD Instinct MI300X (gfx942:sramecc+:xnack-)",
            .architecture = "gfx942:sramecc+:xnack-",
            .compute_units = 304,
            .clock_mhz = 2100,
            .memory_bytes = size_t{192} << 30};
  CHECK(2 * peak_of(device, Peak::fp32).value_or(0) == doctest::Approx(163.4e12).epsilon(0.001));
  CHECK(peak_of(device, Peak::memory) == 5.3e12);
  CHECK_FALSE(peak_of(device, Peak::int32));
  CHECK_FALSE(peak_of(pocl().info(), Peak::fp32));
}

TEST_CASE("a result has its limit and one that fits in a cache has none") {
  DeviceInfo info = pocl().info();
  info.architecture = "sm_90";
  info.clock_mhz = 1000;
  info.memory_gb_per_second = 50;
  PoclAs device(info);
  Workbench workbench(device, {});
  const auto units = static_cast<double>(device.info().compute_units);
  CHECK(require_ok(workbench, cases_of("fp32.fma", {}).at(0)).limit == 256 * units);
  CHECK(require_ok(workbench, cases_of("fp32.add", {}).at(0)).limit == 128 * units);
  CHECK(require_ok(workbench, cases_of("memory.read", {"bytes=512MiB"}).at(0)).limit == 50);
  CHECK_FALSE(require_ok(workbench, cases_of("memory.read", {}).at(0)).limit);
}

TEST_CASE("a value above the hardware's limit gets a warning and stays") {
  Sandbox sandbox;
  sandbox.inject("slow_clock");
  const Finished finished = sandbox.expect(0, "clgauge run fp32.fma --suite smoke -d opencl -o r.json");
  CHECK_CONTAINS(finished.err, "above the hardware's limit");
  CHECK_CONTAINS(finished.out, "share of the hardware's limit");
  sandbox.validate();
}

TEST_CASE("AMD's and Intel's sensors are read from sysfs") {
  const Sandbox sandbox;
  write_card(sandbox, "0000:03:00.0",
             {{"hwmon/hwmon4/freq1_input", "2350000000"},
              {"hwmon/hwmon4/power1_average", "212000000"},
              {"hwmon/hwmon4/temp1_input", "67000"},
              {"current_link_speed", "16.0 GT/s PCIe"},
              {"current_link_width", "16"}});
  const std::map<std::string, double> amd{{"clock_mhz", 2350},
                                          {"power_watts", 212},
                                          {"temperature_c", 67},
                                          {"pcie_generation", 4},
                                          {"pcie_lanes", 16}};
  CHECK(os::read_sensors("0000:03:00.0", sandbox.path("")).values == amd);

  write_card(sandbox, "0000:04:00.0",
             {{"drm/card1/gt_act_freq_mhz", "2400"},
              {"hwmon/hwmon2/energy1_input", "5000000"},
              {"current_link_speed", "Unknown"},
              {"drm/card1/gt/gt0/throttle_reason_status", "1"},
              {"drm/card1/gt/gt0/throttle_reason_pl1", "1"},
              {"drm/card1/gt/gt0/throttle_reason_thermal", "0"}});
  const auto intel = os::read_sensors("0000:04:00.0", sandbox.path(""));
  CHECK(intel.values == std::map<std::string, double>{{"clock_mhz", 2400}, {"energy_joules", 5}});
  CHECK(intel.throttled_by == std::set<std::string>{"pl1"});
  CHECK(os::read_sensors("0000:05:00.0", sandbox.path("")).values.empty());
}

TEST_CASE("a throttled result is marked and kept and a sustained one has its work per joule") {
  Workbench workbench(pocl(), {});
  workbench.sensors = [] { return os::SensorReading{{{"power_watts", 50}}, {"heat"}}; };
  const Outcome outcome = execute(
      built_in(), {.bench_case = cases_of("memory.triad", {}).at(0), .sustain_seconds = 0.2}, workbench);
  REQUIRE(outcome.status == Status::ok);
  CHECK(outcome.rounds.at(0).throttled_by == std::vector<std::string>{"heat"});
  const Sustained sustained = outcome.rounds.at(0).sustained.value_or(Sustained{});
  CHECK(sustained.value > 0);
  CHECK(sustained.work_per_joule.value_or(0) == doctest::Approx(sustained.value * 1e9 / 50));

  const Sandbox sandbox;
  CHECK_CONTAINS(
      sandbox.expect(0, "clgauge run memory.triad --suite quick --set bytes=4KiB --sustain 0.1 -o r.json")
          .out,
      "sustained");
  sandbox.validate();
  CHECK(sandbox.results().results.at(0).rounds.size() == 1);
}

TEST_CASE("a reason for throttling counts only if the clock has fallen") {
  DeviceInfo info = pocl().info();
  info.clock_mhz = 1980;
  PoclAs device(info);
  for (const double clock : {1980, 1965, 1478}) {
    Workbench workbench(device, {});
    workbench.sensors = [=] { return os::SensorReading{{{"clock_mhz", clock}}, {"power cap"}}; };
    const Outcome outcome = require_ok(workbench, cases_of("memory.triad", {}).at(0));
    CHECK(outcome.rounds.at(0).throttled_by.size() == (clock == 1478 ? 1 : 0));
  }
}

TEST_CASE(
    "another process that keeps an AMD or Intel card busy is named and one that only has it open is not") {
  const Sandbox sandbox;
  const auto write_client = [&](const std::string& id, const std::string& card, const std::string& counters) {
    sandbox.write("proc/" + id + "/comm", "program" + id + "\n");
    sandbox.write("proc/" + id + "/fdinfo/5", "pos:\t0\ndrm-pdev:\t0000:" + card + ":00.0\n" + counters);
    sandbox.expect(0, "mkdir -p proc/" + id + "/fd && ln -sf /dev/dri/renderD128 proc/" + id + "/fd/5");
  };
  const auto write_clients = [&](const std::string& busy) {
    write_client("5000001", "03", "drm-engine-compute:\t" + busy + "000000000000 ns\n");
    write_client("5000002", "03", "drm-engine-gfx:\t" + busy + " ns\ndrm-engine-capacity-gfx:\t2\n");
    write_client("5000003", "03", "drm-cycles-ccs:\t" + busy + "00\ndrm-total-cycles-ccs:\t" + busy + "00\n");
    write_client("5000004", "03", "drm-cycles-ccs:\t" + busy + "\ndrm-total-cycles-ccs:\t" + busy + "00\n");
    write_client("5000005", "04", "drm-engine-compute:\t" + busy + "000000000000 ns\n");
  };
  write_clients("1");
  const os::DrmClients clients("0000:03:00.0", sandbox.path(""));
  const auto before = clients.usage();
  CHECK(clients.busy_since(before, 0.1).empty());
  write_clients("2");
  CHECK(clients.busy_since(before, 0.1) ==
        std::vector<std::string>{"program5000001, pid 5000001", "program5000003, pid 5000003"});
}

TEST_CASE("the lowest limit of a process's control groups counts in either version") {
  const Sandbox second;
  second.write("proc/self/cgroup", "0::/jobs/7\n");
  second.write("sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
  second.write("sys/fs/cgroup/jobs/7/memory.max", "max\n");
  CHECK_FALSE(os::cgroup::cpu_quota(second.path("")));
  CHECK_FALSE(os::cgroup::memory_limit_bytes(second.path("")));
  second.write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  second.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  second.write("sys/fs/cgroup/jobs/memory.max", "1073741824\n");
  second.write("sys/fs/cgroup/jobs/cpu.stat", "nr_throttled 3\nthrottled_usec 1500000\n");
  CHECK(os::cgroup::cpu_quota(second.path("")) == 2.5);
  CHECK(os::cgroup::memory_limit_bytes(second.path("")) == 1 << 30);
  CHECK(os::cgroup::throttled_seconds(second.path("")) == doctest::Approx(1.5));

  // A container has its own group at the top, whatever the host calls it.
  const Sandbox first;
  first.write("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n");
  first.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  first.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(os::cgroup::cpu_quota(first.path("")));
  first.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  first.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  CHECK(os::cgroup::cpu_quota(first.path("")) == 0.5);
  CHECK(os::cgroup::memory_limit_bytes(first.path("")) == 4096);
}

TEST_CASE("with no GPU device the cause is named where it can be told") {
  const Sandbox sandbox;
  const auto advice = [&] { return os::why_no_gpu(sandbox.path("")).at(0); };
  write_card(sandbox, "0000:00:1f.0", {{"class", "0x060100"}, {"vendor", "0x8086"}});
  CHECK_CONTAINS(advice(), "No GPU");
  write_card(sandbox, "0000:03:00.0", {{"class", "0x030000"}, {"vendor", "0x1002"}});
  CHECK_CONTAINS(advice(), "An AMD GPU is at PCI 0000:03:00.0, but /dev/kfd is missing");
  sandbox.write("dev/kfd", "");
  CHECK_CONTAINS(advice(), "Install rocm-opencl-icd");
  CHECK_CONTAINS(advice(), "RUSTICL_ENABLE=radeonsi");
  // Root may open any file, but not one that is not there.
  sandbox.expect(0, "ln -sf nowhere dev/kfd");
  CHECK_CONTAINS(advice(), "you may not open");
}

}  // namespace clgauge::test
