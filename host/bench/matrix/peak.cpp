#include <fmt/format.h>

#include "bench/matrix/tiling.hpp"

namespace clgauge {
namespace {

/// An iteration adds 2 to each accumulator, in units of the least product. The 14 bits that Hopper
/// accumulates in fp8 hold that.
constexpr uint32_t most_iterations = 4096;

/// Random rows whose second half repeats the first, times `sign`. With opposite signs in A and B the products
/// cancel, so the sums stay exact however long the loop is. Each half ends with the same least number, whose
/// products remain, and count the iterations.
template <class T>
Buffer<T> cancelling(Run& run, const std::string& name, size_t rows, size_t k, int digits, int sign) {
  const std::string key =
      fmt::format("matrix.peak {} {} {} {}", name, run.axis<std::string>("type"), rows, k);
  return run.input<T>(name, {rows, k}, Place::device, key, [=, random = run.randomness(name)](T* to) {
    for (size_t i = 0; i < rows * k; ++i) {
      const size_t half = k / 2;
      const bool is_last = i % half == half - 1;
      const bool is_repeat = i % k >= half;
      constexpr uint64_t sign_bit = uint64_t{1} << 63;
      const uint64_t bits = random.bits(is_repeat ? i - half : i);
      to[i] = random_operand<T>(is_last ? bits & sign_bit : bits ^ (is_repeat && sign < 0 ? sign_bit : 0),
                                digits);
    }
  });
}

/// For an instruction under which products do not cancel: positive numbers of so few digits that the longest
/// loop's sums still fit in a float.
template <class T>
Buffer<T> positive(Run& run, const std::string& name, size_t rows, size_t k) {
  return run.random<T>(name, {rows, k}, {.low = 1.0 / 8, .high = 1, .step = 1.0 / 8});
}

template <class T, class Acc>
void repeat(Run& run, const OperandType& type) {
  Instruction instruction = choose_instruction(run, type);
  const auto local_bytes = [](const MatrixTiling& its) {
    return (its.tile_m + its.tile_n) * narrow_row_bytes;
  };
  // The fragments of all k-steps stay in registers, beside the accumulators.
  const MatrixTiling tiling = declare_tiling(run, instruction,
                                             {.tile_m = 128,
                                              .tile_n = 128,
                                              .accumulators = instruction.accumulators / 2,
                                              .local_bytes = local_bytes});
  const size_t k = (instruction.by_warpgroup() ? 2 : 1) * narrow_row_bytes / sizeof(T);
  if (!instruction.by_warpgroup()) instruction.defines["K_VECTORS"] = std::to_string(narrow_row_bytes / 16);
  const size_t groups = run.device().compute_units * (instruction.by_warpgroup() ? 4 : 16);
  const size_t group = tiling.group(instruction);

  const int digits = type.id == ref_fp8 ? 2 : 7;
  const auto operand = [&](const std::string& name, size_t rows, int sign) {
    return instruction.cancels_exactly ? cancelling<T>(run, name, rows, k, digits, sign)
                                       : positive<T>(run, name, rows, k);
  };
  const auto a = operand("a", tiling.tile_m, 1);
  const auto b = operand("b", tiling.tile_n, -1);
  const auto tiles = run.output<Acc>("tiles", {groups, tiling.tile_m, tiling.tile_n});
  const auto& kernel = run.kernel(instruction.by_warpgroup() ? "matrix/peak_wgmma.cl" : "matrix/peak.cl",
                                  "matrix_peak", instruction.defines);
  const auto& iterations = run.iterations(most_iterations);
  run.bounded_by(type.peak, 2);
  run.measure(Work{2 * tiles.size() * k},
              [&](Queue& q) { q.launch(kernel, {groups * group, group}, tiles, a, b, iterations); });
  const auto oracle = [&](Acc* want) {
    ref_matrix_product(want, {type.id, a.host(), b.host(), tiling.tile_m, tiling.tile_n, k, k},
                       iterations.count);
  };
  run.expect(tiles, exact, Reference<Acc>{.oracle = oracle, .period = tiling.tile_m * tiling.tile_n});
}

void peak(Run& run) {
  const OperandType& type = operand_type(run.axis<std::string>("type"));
  with_types(type, [&]<class T, class Acc>(T, Acc) { repeat<T, Acc>(run, type); });
}

const Registration registration{
    {.id = "matrix.peak",
     .summary = "Peak rate of the matrix units on random operands, each multiply-add counted as two",
     .unit = units::gigaflops,
     .unit_by_case = operations_of,
     .axes = {operand_type_axis()},
     .variants = {intrinsic_variant()},
     .has_portable = false,
     .has_reference = false,
     .smoke = {"type=fp16,bf16,tf32,fp64,int8,fp8"},
     .quick = {"type=fp16,int8"},
     .standard = {"type=fp16,bf16,tf32,fp64,int8,fp8"},
     .body = peak}};

}  // namespace
}  // namespace clgauge
