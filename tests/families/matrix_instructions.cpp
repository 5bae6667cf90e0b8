// The variant `intrinsic` where its hardware is not at hand.

#include <fmt/format.h>

#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "device/sm_90a.hpp"
#include "runner/plan/fit.hpp"
#include "runner/tuning/alternatives.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

DeviceInfo dressed(const std::string& architecture, size_t simd_width) {
  DeviceInfo info = pocl_as_gpu().info();
  info.compute_units = 1;
  info.local_memory_bytes = 64 << 10;
  info.simd_width = simd_width;
  info.architecture = architecture;
  if (architecture.empty()) info.extensions += " cl_intel_subgroup_matrix_multiply_accumulate";
  return info;
}

class Emulator final : public Relay {
 public:
  Emulator(const std::string& architecture, size_t simd_width)
      : Relay(pocl()), info_(dressed(architecture, simd_width)) {}
  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Program> compile(const KernelSource& source) override {
    if (source.text.find("MMA_ACCS") == std::string::npos) return Relay::compile(source);
    KernelSource emulated = source;
    if (!right.empty()) {
      REQUIRE(emulated.text.find(right) != std::string::npos);
      emulated.text.replace(emulated.text.find(right), right.size(), faulty);
    }
    emulated.text.insert(0, os::read_file(source_dir() / "tests/support/matrix_emulation.cl", 1));
    emulated.options.push_back(fmt::format("-DEXCHANGE={}", fmt::ptr(exchange_.data())));
    emulated.options.push_back(fmt::format("-DITEM_BYTES={}", item_bytes));
    emulated.options.push_back(
        fmt::format("-DFP8_BIAS={}", info_.architecture.starts_with("gfx942") ? 8 : 7));
    emulated.options.emplace_back("-w");
    auto program = Relay::compile(emulated);
    emulated_.insert(program.get());
    return program;
  }

  void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
              std::span<const Argument> arguments) override {
    if (emulated_.contains(&program)) REQUIRE(range.global[0] * range.global[1] <= most_items);
    Relay::launch(queue_index, program, range, arguments);
  }

  std::string right, faulty;  ///< A fault to plant in the kernel.

 private:
  static constexpr size_t item_bytes = 4096;
  static constexpr size_t most_items = 8192;

  DeviceInfo info_;
  std::set<const Program*> emulated_;
  std::vector<uint64_t> exchange_ = std::vector<uint64_t>(most_items * item_bytes / sizeof(uint64_t));
};

Case intrinsic(const std::string& benchmark, const std::string& settings) {
  return cases_of(benchmark, split(settings, ' '), "intrinsic").at(0);
}

/// A whole tile and edges along m and n, and more k-tiles than stages.
Case product_of(const std::string& type) {
  const std::string k = type == "fp64" || type == "tf32" ? "83" : type.ends_with("8") ? "523" : "267";
  return intrinsic("matrix.gemm", fmt::format("m=131 n=260 k={} type={}", k, type));
}

/// Small tiles, which the emulation compiles quickly.
Case small_product(const std::string& settings) {
  return intrinsic("matrix.gemm", "m=35 n=68 k=459 TILE_M=32 TILE_N=64 " + settings);
}
/// Its warp tiles are so large that the copies are spread over the k-steps.
Case spread_product() {
  return intrinsic("matrix.gemm",
                   "m=67 n=68 k=331 type=fp16 TILE_M=64 TILE_N=128 PART_M=64 PART_N=64 STAGES=3 SPLIT=1");
}
Case short_prompt() { return intrinsic("ai.attention", "tokens=70 TILE_M=32 PART_M=16 TILE_K=32"); }

void require_right(Emulator&& device, const std::vector<Case>& cases, const std::string& instruction) {
  Workbench workbench(device, {});
  for (const Case& bench_case : cases) {
    INFO(device.info().architecture);
    const Outcome outcome = require_ok(workbench, bench_case);
    CHECK(outcome.instruction.starts_with(instruction));
    CHECK(outcome.unproven == (instruction != "mma.sync"));
  }
}

std::vector<Case> all_kernels(const std::vector<std::string>& types) {
  std::vector<Case> cases{
      intrinsic("ai.attention", "tokens=141"),
      cases_of("matrix.peak", {"type=" + types.back(), "ITERATIONS=3"}, "intrinsic").at(0)};
  for (const auto& type : types) cases.push_back(product_of(type));
  return cases;
}

/// It cannot load a kernel for sm_90a, and keeps the name of the last file that it was given.
class RefusesSm90a final : public Relay {
 public:
  RefusesSm90a() : Relay(pocl()) {}
  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Program> compile(const KernelSource& source) override {
    files.push_back(source.file);
    if (needs_sm_90a(source.text)) throw TargetRefused("refused", "ptxas: no such target");
    return Relay::compile(source);
  }

  std::vector<std::string> files;

 private:
  DeviceInfo info_ = dressed("sm_90", 32);
};

}  // namespace

TEST_CASE("GEMM is right on an emulation of mma.sync and WMMA and MFMA and Intel's matrix extension") {
  require_right({"sm_86", 32}, {small_product("type=fp16 STAGES=3 SPLIT=2"), spread_product()}, "mma.sync");
  require_right({"gfx1100", 32}, {small_product("type=fp16")}, "v_wmma");
  require_right({"gfx90a:sramecc+:xnack-", 64}, {small_product("type=int8")}, "v_mfma");
  require_right({"", 8}, {small_product("type=bf16")}, "intel_sub_group");
}

TEST_CASE("prefill attention is right on an emulation of mma.sync and MFMA") {
  require_right({"sm_86", 32}, {short_prompt()}, "mma.sync");
  require_right({"gfx942", 64}, {short_prompt()}, "v_mfma");
}

TEST_CASE("on that emulation the checks fail for a skipped step and a copy that is not awaited" *
          doctest::test_suite("slow")) {
  const Case product = small_product("type=fp16 STAGES=3");
  for (const auto& [bench_case, right, faulty] : std::vector<std::tuple<Case, std::string, std::string>>{
           {product, "mma_fragments(acc, fragments_a[1], fragments_b[1]);",
            "if (k_tile != 2) mma_fragments(acc, fragments_a[1], fragments_b[1]);"},
           {product, "AWAIT_COPIES(STAGES - 2);", "AWAIT_COPIES(STAGES - 1);"},
           {spread_product(), "step * COPIES / (K_STEPS - 1)", "step * COPIES / K_STEPS"},
           {short_prompt(), "FOR(step, HEAD_STEPS)", "FOR(step, HEAD_STEPS - 1)"},
           {short_prompt(), "multiply_pv(acc, scores", "if (first_key != 32) multiply_pv(acc, scores"},
           {short_prompt(), "end_values(values, staged);\n    AWAIT_COPIES(0);", ""}}) {
    Emulator device("sm_86", 32);
    device.right = right;
    device.faulty = faulty;
    Workbench workbench(device, {});
    const Outcome outcome = execute(built_in(), {.bench_case = bench_case}, workbench);
    CHECK_MESSAGE(outcome.status == Status::wrong, right << outcome.message << outcome.log);
  }
}

TEST_CASE("every kernel and type is right on an emulation of mma.sync" * doctest::test_suite("slow")) {
  require_right({"sm_75", 32}, all_kernels({"fp16", "int8"}), "mma.sync");
  require_right({"sm_80", 32}, all_kernels({"bf16", "fp64"}), "mma.sync");
  require_right({"sm_89", 32}, all_kernels({"tf32", "fp8"}), "mma.sync");
}

TEST_CASE("every kernel and type is right on an emulation of AMD's and Intel's matrix instructions" *
          doctest::test_suite("slow")) {
  require_right({"gfx1100", 32}, all_kernels({"fp16", "bf16", "int8"}), "v_wmma");
  require_right({"gfx1201", 32}, all_kernels({"fp16", "bf16", "int8", "fp8"}), "v_wmma");
  require_right({"gfx90a", 64}, all_kernels({"fp16", "bf16", "int8", "fp64"}), "v_mfma");
  require_right({"gfx942", 64}, all_kernels({"tf32", "int8", "fp8"}), "v_mfma");
  require_right({"gfx950", 64}, {product_of("fp8")}, "v_mfma");
  require_right({"", 8}, all_kernels({"fp16", "bf16", "int8"}), "intel_sub_group");
  require_right({"", 16}, all_kernels({"int8", "bf16", "fp16"}), "intel_sub_group");
}

TEST_CASE("the alternatives of the matrix kernels are right on that emulation" *
          doctest::test_suite("slow")) {
  for (const auto& [architecture, simd_width] :
       {std::pair{"sm_80", 32}, {"gfx1100", 32}, {"gfx942", 64}, {"", 16}}) {
    Emulator device(architecture, simd_width);
    Workbench workbench(device, {});
    for (const Case& bench_case : all_kernels({"fp16"})) {
      for (const KernelParameters& changes : alternatives_of(
               built_in(), {.bench_case = bench_case, .sample_seconds = 1, .chooses = true}, device.info())) {
        const Outcome outcome =
            execute(built_in(), {.bench_case = bench_case, .kernel_parameters = changes}, workbench);
        CHECK_MESSAGE(outcome.status == Status::ok,
                      label(bench_case) << " " << parameters_text(changes) << outcome.message);
      }
    }
  }
}

TEST_CASE("RDNA 3's peak has no products of opposite signs and its longest loop is exact in a float") {
  const Outline outline =
      describe(built_in(), {.bench_case = cases_of("matrix.peak", {"type=fp16"}, "intrinsic").at(0)},
               dressed("gfx1100", 32));
  for (const ArraySpec& spec : {outline.arrays.at(0), outline.arrays.at(1)}) {
    std::vector<Fp16> values(spec.shape.count());
    spec.make(std::as_writable_bytes(std::span{values}));
    const auto eighths = mapped(values, [](Fp16 value) { return 8 * static_cast<double>(value); });
    CHECK(
        std::ranges::all_of(eighths, [](double value) { return value >= 1 && value == std::floor(value); }));
    CHECK(std::pow(std::ranges::max(eighths), 2) * static_cast<double>(spec.shape.sides.at(1)) * 4096 <
          0x1p24);
  }
}

TEST_CASE("fp8 on an assembler that is too old for it is unsupported with the version that it needs") {
  const auto refusal = [](const char* platform, const char* driver) {
    DeviceInfo device = dressed("sm_89", 32);
    device.platform = platform;
    device.driver = driver;
    return obstacle_to(built_in(), product_of("fp8"), device).value_or("");
  };
  CHECK_CONTAINS(refusal("CUDA 12.0", "580.65.06"), "needs CUDA 12.4");
  CHECK_CONTAINS(refusal("NVIDIA CUDA", "535.183.01"), "driver 550");
  CHECK(refusal("CUDA 12.10", "535.183.01") + refusal("NVIDIA CUDA", "550.54") == "");
}

TEST_CASE("a compiler that lacks the instruction that its device reports is not blamed") {
  for (const DeviceInfo& info : {dressed("gfx1100", 32), dressed("gfx90a", 64), dressed("sm_86", 32)}) {
    PoclAs device(info);
    Workbench workbench(device, {});
    for (const Case& bench_case : {product_of("fp16"), Case{"int8.dot", "intrinsic", {}}}) {
      const Outcome outcome = execute(built_in(), {.bench_case = bench_case}, workbench);
      CHECK(outcome.status == Status::unsupported);
      CHECK(outcome.message.starts_with("the compiler "));
    }
  }
}

TEST_CASE("where wgmma is refused or turned off the case goes on with mma.sync and says so") {
  RefusesSm90a device;
  Workbench workbench(device, {});
  Case bench_case = product_of("fp16");
  const Outcome refused = execute(built_in(), {.bench_case = bench_case}, workbench);
  CHECK(device.files == std::vector<std::string>{"matrix/gemm_wgmma.cl", "matrix/gemm_intrinsic.cl"});
  CHECK(refused.instruction == "mma.sync.f32.f16.f16");
  CHECK_CONTAINS(refused.notes.at(0), "refused wgmma");
  CHECK_CONTAINS(refused.log, "ptxas: no such target");

  bench_case.params["wgmma"] = "no";
  CHECK(describe(built_in(), {.bench_case = bench_case}, device.info()).kernels.at(0).file ==
        "matrix/gemm_intrinsic.cl");
}

TEST_CASE("where more local memory than the device reports is refused the case goes on with less") {
  class Refuses final : public Relay {
   public:
    Refuses() : Relay(pocl()) {}
    const DeviceInfo& info() const override { return info_; }
    std::unique_ptr<Program> compile(const KernelSource& source) override {
      asked.push_back(source.opt_in_local_bytes);
      if (source.opt_in_local_bytes > 0) throw LocalMemoryRefused(source.opt_in_local_bytes);
      return Relay::compile(source);
    }

    std::vector<size_t> asked;

   private:
    DeviceInfo info_ = dressed("sm_80", 32);
  } device;
  Workbench workbench(device, {});
  const Outcome outcome = execute(built_in(), {.bench_case = product_of("fp16")}, workbench);
  REQUIRE(device.asked.size() == 2);
  CHECK(device.asked[0] > device.info().local_memory_bytes);
  CHECK(device.asked[1] == 0);
  CHECK_CONTAINS(join(outcome.notes, "\n"), "smaller tiles are used");
}

TEST_CASE("PTX for sm_90 gets its hidden instructions and the target sm_90a") {
  const auto ptx = [](const char* version, const char* target) {
    return fmt::format(
        ".version {}\n.target {}, texmode_independent\n.reqntid 384, 1, 1\n{{ /*sm_90a a; sm_90a*/ }}",
        version, target);
  };
  CHECK(ptx_for_sm_90a(ptx("8.0", "sm_90")) ==
        ".version 8.6\n.target sm_90a, texmode_independent\n.reqntid 384, 1, 1\n.minnctapersm 1\n{ a; }");
  CHECK(ptx_for_sm_90a(ptx("9.0", "sm_90")).starts_with(".version 9.0\n"));
  CHECK_THROWS_AS(ptx_for_sm_90a(ptx("9.0", "sm_89")), TargetRefused);
  CHECK_THROWS_AS(ptx_for_sm_90a("\177ELF .target sm_90"), TargetRefused);
}

}  // namespace clgauge::test
