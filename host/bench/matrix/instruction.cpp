#include "bench/matrix/instruction.hpp"

#include "base/containers.hpp"
#include "base/text.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

using Found = std::optional<Instruction>;

/// A fact for each operand type. One that is left out is empty or 0.
template <class T>
struct ByType {
  T fp16{}, bf16{}, tf32{}, fp64{}, int8{}, fp8{};

  T of(const OperandType& type) const { return std::array{fp16, bf16, tf32, fp64, int8, fp8}.at(type.id); }
};
using Names = ByType<std::string>;

/// Of the square of work-items that plain OpenCL C treats as a sub-group.
size_t plain_side(const DeviceInfo& device) { return device.max_group_size >= 16 ? 4 : 2; }

Instruction inner_product(const DeviceInfo& device, const OperandType& type) {
  const size_t side = plain_side(device);
  return {.lanes = side * side,
          .m = side,
          .n = side,
          .k_words = type.stored.bytes,
          .accumulators = has_large_register_file(device) ? 64U : 16U,
          .row_padding_bytes = 16,
          .bytes_per_cycle = 256};
}

Instruction outer_product(const DeviceInfo& device, const OperandType& type) {
  const size_t side = plain_side(device);
  const size_t rows = side * 16 / type.accumulator.bytes;
  const bool is_large = has_large_register_file(device);
  return {.lanes = side * side,
          .m = rows,
          .n = rows,
          .k_words = type.accumulator.bytes / 4,
          .accumulators = is_large ? 512 / type.accumulator.bytes : 16,
          // A vector of fp8 has more k-steps than AMD's compiler can unroll without spills.
          .doubles_fragments = is_large && type.id != ref_fp8,
          .bytes_per_cycle = 256};
}

/// The end of an instruction's name in PTX.
std::string ptx_types(const OperandType& type) {
  const Names names{.fp16 = "f32.f16.f16",
                    .bf16 = "f32.bf16.bf16",
                    .tf32 = "f32.tf32.tf32",
                    .fp64 = "f64.f64.f64",
                    .int8 = "s32.s8.s8",
                    .fp8 = "f32.e4m3.e4m3"};
  return names.of(type);
}

Instruction wgmma(const OperandType& type) {
  return {.name = "wgmma." + ptx_types(type),
          .lanes = 128,
          .m = 64,
          .n = 256,
          .k_words = 8,
          .accumulators = 128,
          .bytes_per_cycle = 4096};
}

/// mma.sync takes fp8 from PTX 8.4 on.
void require_fp8_assembler(const DeviceInfo& device) {
  const auto is_older = [](const std::string& version, const std::vector<double>& needed) {
    const auto numbers = mapped(
        split(version, '.'), [](const std::string& part) { return real_of(parse_number(part).value_or(0)); });
    return numbers.size() > 1 && numbers < needed;
  };
  constexpr std::string_view toolkit = "CUDA ";
  if (device.platform.starts_with(toolkit)) {
    Run::require(!is_older(device.platform.substr(toolkit.size()), {12, 4}),
                 "mma.sync in fp8 needs CUDA 12.4 or later, and this is " + device.platform);
  } else {
    Run::require(!is_older(device.driver, {550}),
                 "mma.sync in fp8 needs NVIDIA's driver 550 or later, and this is " + device.driver);
  }
}

/// The most that one work-group may have, where the driver reports 48 KiB.
size_t opt_in_local_bytes(const DeviceInfo& device) {
  static const std::map<int, size_t> kib{{75, 64},  {80, 163},  {86, 99},   {87, 163}, {89, 99},
                                         {90, 227}, {100, 227}, {103, 227}, {120, 99}, {121, 99}};
  const auto found = kib.find(nvidia_architecture(device));
  return found == kib.end() || device.refuses_specific_target ? 0 : found->second << 10;
}

Found mma_sync(const DeviceInfo& device, const OperandType& type) {
  const int architecture = nvidia_architecture(device);
  constexpr ByType<int> oldest_sm{.fp16 = 75, .bf16 = 80, .tf32 = 80, .fp64 = 80, .int8 = 75, .fp8 = 89};
  if (architecture < oldest_sm.of(type)) return std::nullopt;
  if (type.id == ref_fp8) require_fp8_assembler(device);
  // On the datacentre cards mma.sync converts fp8 to fp16, which takes registers.
  const bool converts = type.id == ref_fp8 && architecture >= 90 && architecture < 120;
  return Instruction{.name = "mma.sync." + ptx_types(type),
                     .lanes = 32,
                     .m = 16,
                     .n = type.id == ref_fp64 ? 8U : 16U,
                     .k_words = 8,
                     .accumulators = 64,
                     .gemm_accumulators = type.id == ref_fp64 || converts ? 64U : 128U,
                     .doubles_fragments = !converts,
                     .has_async_copy = architecture >= 80,
                     .local_memory_bytes = opt_in_local_bytes(device),
                     .defines = {{"MMA_SYNC", "1"}}};
}

Found wmma(int rdna, const OperandType& type) {
  const Names names{.fp16 = "f32_16x16x16_f16",
                    .bf16 = "f32_16x16x16_bf16",
                    .int8 = "i32_16x16x16_iu8",
                    .fp8 = "f32_16x16x16_fp8_fp8"};
  const std::string name = names.of(type);
  if (name.empty() || (type.id == ref_fp8 && rdna == 3)) return std::nullopt;
  const std::string builtin = "__builtin_amdgcn_wmma_" + name + (rdna == 3 ? "_w32" : "_w32_gfx12");
  return Instruction{.name = "v_wmma_" + name,
                     .lanes = 32,
                     .m = 16,
                     .n = 16,
                     .k_words = 8,
                     .accumulators = 64,
                     .doubles_fragments = rdna > 3,
                     .defines = {{"WMMA", "1"}, {"RDNA", std::to_string(rdna)}, {"BUILTIN", builtin}},
                     // RDNA 3 negates a term by complementing its bits: ROCm/rocm-systems, issue 12056.
                     .cancels_exactly = rdna > 3 || type.id == ref_int8,
                     .proven = false};
}

Found mfma(const std::string& architecture, const OperandType& type) {
  static const std::map<std::string, Names> names{
      {"gfx908", {.fp16 = "f32_16x16x16f16", .int8 = "i32_16x16x16i8"}},
      {"gfx90a",
       {.fp16 = "f32_16x16x16f16",
        .bf16 = "f32_16x16x16bf16_1k",
        .fp64 = "f64_16x16x4f64",
        .int8 = "i32_16x16x16i8"}},
      {"gfx942",
       {.fp16 = "f32_16x16x16f16",
        .bf16 = "f32_16x16x16bf16_1k",
        .tf32 = "f32_16x16x8_xf32",
        .fp64 = "f64_16x16x4f64",
        .int8 = "i32_16x16x32_i8",
        .fp8 = "f32_16x16x32_fp8_fp8"}},
      {"gfx950",
       {.fp16 = "f32_16x16x16f16",
        .bf16 = "f32_16x16x16bf16_1k",
        .fp64 = "f64_16x16x4f64",
        .int8 = "i32_16x16x32_i8",
        .fp8 = "f32_16x16x32_fp8_fp8"}}};
  const std::string name = names.contains(architecture) ? names.at(architecture).of(type) : "";
  if (name.empty()) return std::nullopt;
  Defines defines{{"MFMA", "1"},
                  {"BUILTIN", "__builtin_amdgcn_mfma_" + name},
                  {"OPERAND_BYTES", name == "i32_16x16x16i8" ? "4" : "8"}};
  if (architecture == "gfx942" && type.id == ref_fp8) defines["FNUZ"] = "1";
  return Instruction{.name = "v_mfma_" + name,
                     .lanes = 64,
                     .m = 16,
                     .n = 16,
                     .k_words = 16,
                     .accumulators = 64,
                     .doubles_fragments = true,
                     .defines = defines,
                     .proven = false};
}

Found dpas(size_t lanes, const OperandType& type) {
  const Names names{
      .fp16 = "f16_f16_matrix_mad_k16", .bf16 = "bf16_bf16_matrix_mad_k16", .int8 = "i8_i8_matrix_mad_k32"};
  const std::string name = names.of(type);
  if (name.empty() || (lanes != 8 && lanes != 16)) return std::nullopt;
  const std::string builtin = "intel_sub_group_" + name;
  return Instruction{.name = builtin,
                     .lanes = lanes,
                     .m = lanes,
                     .n = 8,
                     .k_words = 8,
                     .accumulators = 32,
                     .gemm_accumulators = 128,
                     .defines = {{"DPAS", "1"}, {"SUB_GROUP", std::to_string(lanes)}, {"BUILTIN", builtin}},
                     .proven = false};
}

bool uses_sm_90a(Run& run) {
  if (nvidia_architecture(run.device()) != 90 || !run.bench_case().has("wgmma", "yes")) return false;
  if (run.device().refuses_specific_target) run.note("the driver refused wgmma and TMA, which are faster");
  return !run.device().refuses_specific_target;
}

Found vendors_instruction(Run& run, const OperandType& type) {
  const DeviceInfo& device = run.device();
  if (type.id != ref_fp64 && uses_sm_90a(run)) return wgmma(type);
  if (nvidia_architecture(device) > 0) return mma_sync(device, type);
  const std::string amd = amd_architecture(device);
  // Drivers can be told to use wavefronts of 64, for which WMMA has another layout.
  if (amd.starts_with("gfx11") && device.simd_width == 32) return wmma(3, type);
  if (amd.starts_with("gfx120") && device.simd_width == 32) return wmma(4, type);
  if (device.has_extension("cl_intel_subgroup_matrix_multiply_accumulate"))
    return dpas(device.simd_width, type);
  return mfma(amd, type);
}

/// With what every family has alike.
Instruction completed(Instruction instruction, const DeviceInfo& device, const OperandType& type) {
  instruction.defines.insert({{type.macro, "1"},
                              {"ACC", kernel_type(type.accumulator)},
                              {"LANES", std::to_string(instruction.lanes)},
                              {"MMA_M", std::to_string(instruction.m)},
                              {"MMA_N", std::to_string(instruction.n)},
                              {"MMA_WORDS", std::to_string(instruction.k_words)}});
  instruction.defines = with_narrow_sub_groups(instruction.defines, device);
  instruction.local_memory_bytes = std::max(instruction.local_memory_bytes, device.local_memory_bytes);
  return instruction;
}

}  // namespace

int nvidia_architecture(const DeviceInfo& device) {
  if (!device.architecture.starts_with("sm_")) return 0;
  return static_cast<int>(real_of(parse_number(device.architecture.substr(3)).value_or(0)));
}

std::string amd_architecture(const DeviceInfo& device) {
  return device.architecture.starts_with("gfx") ? split(device.architecture, ':').front() : "";
}

Variant intrinsic_variant() {
  return {.name = "intrinsic", .axes = {Axis::choice("wgmma", {"yes", "no"}).quiet()}};
}

Instruction choose_instruction(Run& run, const OperandType& type) {
  if (run.variant() == "portable") return completed(inner_product(run.device(), type), run.device(), type);
  Found found = vendors_instruction(run, type);
  if (!found)
    throw Unsupported("the device reports no matrix instruction for " + type.name + " that clgauge knows");
  run.uses_instruction(found->name, found->proven);
  if (const int sm = nvidia_architecture(run.device()); sm > 0) found->defines["SM"] = std::to_string(sm);
  return completed(*found, run.device(), type);
}

Instruction choose_gemm_instruction(Run& run, const OperandType& type) {
  if (run.variant() == "portable" && type.id != ref_int8)
    return completed(outer_product(run.device(), type), run.device(), type);
  Instruction instruction = choose_instruction(run, type);
  if (type.id == ref_fp64 && uses_sm_90a(run)) {
    return {.name = instruction.name,
            .lanes = 128,
            .m = 64,
            .n = 128,
            .k_words = 8,
            .accumulators = 64,
            .bytes_per_cycle = 1024,
            .defines = instruction.defines};
  }
  return instruction;
}

}  // namespace clgauge
