#include <numeric>

#include "bench/matrix/gemm_plan.hpp"

namespace clgauge {
namespace {

/// Rows are padded with zeros to whole tiles along k.
template <class T>
Buffer<T> operand(Run& run, const std::string& name, size_t rows, size_t k, int digits) {
  const size_t stride = divide_up(k * sizeof(T), gemm_row_alignment) * gemm_row_alignment / sizeof(T);
  return run.input<T>(name, {rows, stride}, [=, random = run.randomness(name)](T* to) {
#pragma omp parallel for schedule(static) if (rows * stride > 16384)
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < stride; ++i) {
        to[row * stride + i] =
            i < k ? random_operand<T>(random.bits(row * k + i), digits) : static_cast<T>(0);
      }
    }
  });
}

/// Where a kernel writes its results, and the reduction that makes C of them if they are split-K partials.
template <class Acc>
class SplitK {
 public:
  SplitK(Run& run, const Buffer<Acc>& c, size_t split)
      : c_(c),
        results_(split > 1 ? run.scratch<Acc>("partials", {split, c.size()}) : c),
        width_(std::gcd(c.size(), 16 / sizeof(Acc))),
        group_(std::min<size_t>(run.device().max_group_size, 128)),
        kernel_(split > 1 ? &run.kernel(
                                "matrix/split_k.cl", "add_partials",
                                {{"ACC", kernel_type(scalar_of<Acc>)}, {"SUM_WIDTH", std::to_string(width_)}})
                          : nullptr) {}

  const Buffer<Acc>& results() const { return results_; }
  void reduce(Queue& q) const {
    if (kernel_ == nullptr) return;
    const auto vectors = static_cast<uint32_t>(c_.size() / width_);
    q.launch(*kernel_, {vectors, group_}, c_, results_, vectors);
  }

 private:
  Buffer<Acc> c_, results_;
  size_t width_, group_;
  const Kernel* kernel_;
};

std::string file_for(const Run& run, const Instruction& instruction, const OperandType& type) {
  if (!instruction.by_warpgroup()) return "matrix/gemm_" + run.variant() + ".cl";
  return type.id == ref_fp64 ? "matrix/gemm_dmma.cl" : "matrix/gemm_wgmma.cl";
}

template <class T, class Acc>
void measure_kernel(Run& run, const OperandType& type, Work work, const Buffer<Acc>& c, const Buffer<T>& a,
                    const Buffer<T>& b) {
  const auto m = run.axis<uint32_t>("m");
  const auto n = run.axis<uint32_t>("n");
  const size_t row_bytes = a.size() / m * sizeof(T);
  const auto depth = static_cast<uint32_t>(row_bytes / 16);
  Instruction instruction = choose_gemm_instruction(run, type);
  const GemmPlan plan = declare_gemm_plan(run, instruction, type, {.m = m, .n = n, .row_bytes = row_bytes});
  const size_t across = divide_up(n, plan.tiling.tile_n);
  const size_t group_rows = divide_up(m, plan.tiling.tile_m) * plan.split;
  const size_t group = plan.tiling.group(instruction) + (instruction.by_warpgroup() ? warpgroup_items : 0);
  const auto& kernel = run.kernel(file_for(run, instruction, type), "matrix_gemm", instruction.defines);
  const SplitK<Acc> split_k(run, c, plan.split);

  if (instruction.by_warpgroup()) {
    const size_t groups = std::min(group_rows * across, run.device().compute_units);
    const auto maps = run.scratch<uint32_t>("maps", {groups, 2, tensor_map_words});
    return run.measure(work, [&](Queue& q) {
      q.launch(kernel, {groups * group, group}, split_k.results(), a, b, maps, m, n, depth);
      split_k.reduce(q);
    });
  }
  run.measure(work, group_rows, [&](Queue& q, Slice band) {
    q.launch(kernel, {{across * group, band.count}, {group, 1}}, split_k.results(), a, b, m, n, depth,
             band.first);
    if (band.first + band.count == group_rows) split_k.reduce(q);
  });
}

template <class T, class Acc>
void multiply(Run& run, const OperandType& type) {
  const auto m = run.axis<size_t>("m");
  const auto n = run.axis<size_t>("n");
  const auto k = run.axis<size_t>("k");
  // Hopper keeps only 14 bits in an accumulator of fp8 products. With these operands that is enough for it to
  // be exact.
  const int digits = type.id == ref_fp8 && k > 256 ? 2 : type.digits;
  const auto a = operand<T>(run, "a", m, k, digits);
  const auto b = operand<T>(run, "b", n, k, digits);
  const auto c = run.output<Acc>("c", {m, n});

  if (run.variant() != "portable") run.bounded_by(type.peak, 2);
  const Work work{2 * m * n * k};
  if (run.uses_kernels()) {
    measure_kernel(run, type, work, c, a, b);
  } else {
    run.measure(work);
  }
  run.expect(c, sizeof(T) == 1 ? exact : sum_tolerance<Acc>(k),
             Reference<Acc>{.oracle =
                                [&](Acc* want) {
                                  ref_matrix_product(want,
                                                     {type.id, a.host(), b.host(), m, n, k, a.size() / m}, 1);
                                },
                            .shared = true});
}

void gemm(Run& run) {
  const OperandType& type = operand_type(run.axis<std::string>("type"));
  with_types(type, [&]<class T, class Acc>(T, Acc) { multiply<T, Acc>(run, type); });
}

const Registration registration{
    {.id = "matrix.gemm",
     .summary = "C = A times B transposed, in the types of the matrix units",
     .unit = units::gigaflops,
     .unit_by_case = operations_of,
     .axes = {operand_type_axis(), Axis::count("m", 4096, {1, 65536}), Axis::count("n", 4096, {1, 65536}),
              Axis::count("k", 4096, {1, 65536})},
     .variants = {intrinsic_variant(), Variant::library("cublas", "cuda")},
     .has_reference = false,
     .usual_share = 0.4,
     .smoke = {"m=37 n=44 k=67 type=fp16,bf16,tf32,fp64,int8,fp8"},
     .quick = {"m=256 n=256 k=256 type=fp16,int8"},
     .standard = {"type=fp16,bf16,tf32,fp64,int8,fp8"},
     .full = {"m=1024 n=1024 k=1024 type=fp16,bf16,tf32,fp64,int8,fp8", "m=64..2048*2"},
     .body = gemm}};

}  // namespace
}  // namespace clgauge
