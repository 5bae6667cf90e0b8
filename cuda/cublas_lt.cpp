// matrix.gemm and ai.gemv through cuBLASLt, with the fastest of the algorithms that it proposes.

#include <cublasLt.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "core/library.hpp"
#include "core/run.hpp"
#include "cuda/api.hpp"
#include "os/library.hpp"

namespace clgauge::cuda {
namespace {

/// What NVIDIA recommends for Hopper, and more than for earlier cards.
constexpr size_t workspace_bytes = 32 << 20;

struct Types {
  cudaDataType operands;
  cudaDataType sums;
  cublasComputeType_t compute;
  int oldest_architecture;  ///< Before it, the work would be done without tensor cores.
};

Types types_of(const std::string& type) {
  if (type == "bf16") return {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, 80};
  if (type == "tf32") return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 80};
  if (type == "fp64") return {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, 0};
  if (type == "int8") return {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 75};
  if (type == "fp8") return {CUDA_R_8F_E4M3, CUDA_R_32F, CUBLAS_COMPUTE_32F, 89};
  return {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 70};
}

/// The row-major C = A times B transposed. To cuBLASLt, which is column-major, that is B transposed times A.
class Product final : public Resource {
 public:
  Product(Run& run, const Types& types, const Array& c, const Array& a, const Array& b)
      : stream_(stream_of(run.backend())),
        types_(types),
        c_(&c),
        a_(&a),
        b_(&b),
        workspace_(run.backend().allocate(workspace_bytes, Place::device)) {
    cublasLtHandle_t handle = nullptr;
    check(CLGAUGE_IMPORT(library_, cublasLtCreate)(&handle), "cublasLtCreate");
    handle_.reset(handle, CLGAUGE_IMPORT(library_, cublasLtDestroy));
    describe_operation();
    const auto& sides_a = a.spec().shape.sides;
    const size_t shortest_side = std::min({sides_a[0], sides_a[1], b.spec().shape.sides[0]});
    require_short_product(run, "cuBLASLt", shortest_side, [&](size_t divisor) {
      describe_matrices(divisor);
      check(multiply(nullptr), "cublasLtMatmul");
    });
    describe_matrices(1);
    recall_or_choose(run);
  }

  void enqueue() const { check(multiply(&algorithm_), "cublasLtMatmul"); }

 private:
  void check(cublasStatus_t status, std::string_view call) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    const std::string message =
        fmt::format("{} failed with {}", call, CLGAUGE_IMPORT(library_, cublasLtGetStatusName)(status));
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
      throw Unsupported(message);
    throw DriverError(message);
  }

  void describe_operation() {
    cublasLtMatmulDesc_t operation = nullptr;
    check(CLGAUGE_IMPORT(library_, cublasLtMatmulDescCreate)(&operation, types_.compute, types_.sums),
          "cublasLtMatmulDescCreate");
    operation_.reset(operation, CLGAUGE_IMPORT(library_, cublasLtMatmulDescDestroy));
    const auto set = [&](cublasLtMatmulDescAttributes_t name, auto value) {
      check(CLGAUGE_IMPORT(library_, cublasLtMatmulDescSetAttribute)(operation, name, &value, sizeof value),
            "cublasLtMatmulDescSetAttribute");
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, int32_t{CUBLAS_OP_T});
    // It then leaves the sums in the tensor cores throughout, as the variant `intrinsic` does.
    if (types_.operands == CUDA_R_8F_E4M3) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t{1});
  }

  /// Sides that are divided stay aligned, as tensor cores need.
  void describe_matrices(size_t divisor) {
    const auto side = [&](const Array* array, size_t index) {
      const size_t whole = array->spec().shape.sides[index];
      return divisor == 1 ? whole : whole / divisor / 16 * 16;
    };
    layout_a_ = layout(types_.operands, side(a_, 1), side(a_, 0));
    layout_b_ = layout(types_.operands, side(b_, 1), side(b_, 0));
    layout_c_ = layout(types_.sums, side(b_, 0), side(a_, 0));
  }

  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> layout(cudaDataType type, size_t rows, size_t columns) const {
    cublasLtMatrixLayout_t made = nullptr;
    check(CLGAUGE_IMPORT(library_, cublasLtMatrixLayoutCreate)(&made, type, rows, columns,
                                                               static_cast<int64_t>(rows)),
          "cublasLtMatrixLayoutCreate");
    return {made, CLGAUGE_IMPORT(library_, cublasLtMatrixLayoutDestroy)};
  }

  std::vector<cublasLtMatmulHeuristicResult_t> proposals() const {
    cublasLtMatmulPreference_t wishes = nullptr;
    check(CLGAUGE_IMPORT(library_, cublasLtMatmulPreferenceCreate)(&wishes),
          "cublasLtMatmulPreferenceCreate");
    const std::shared_ptr<cublasLtMatmulPreferenceOpaque_t> owner(
        wishes, CLGAUGE_IMPORT(library_, cublasLtMatmulPreferenceDestroy));
    check(CLGAUGE_IMPORT(library_, cublasLtMatmulPreferenceSetAttribute)(
              wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes, sizeof workspace_bytes),
          "cublasLtMatmulPreferenceSetAttribute");
    std::vector<cublasLtMatmulHeuristicResult_t> found(8);
    int count = 0;
    check(CLGAUGE_IMPORT(library_, cublasLtMatmulAlgoGetHeuristic)(
              handle_.get(), operation_.get(), layout_b_.get(), layout_a_.get(), layout_c_.get(),
              layout_c_.get(), wishes, static_cast<int>(found.size()), found.data(), &count),
          "cublasLtMatmulAlgoGetHeuristic");
    found.resize(count);
    return found;
  }

  /// An algorithm's bytes mean the same to any process with the same version of the library.
  void recall_or_choose(Run& run) {
    const std::string key = "algorithm " + run.bench_case().file_name(run.device().name);
    const auto kept = run.store().get(key, sizeof algorithm_, [&](std::span<std::byte> to) {
      const auto proposed = proposals();
      const auto fastest = fastest_algorithm(run, proposed.size(), [&](size_t index) {
        return multiply(&proposed[index].algo) == CUBLAS_STATUS_SUCCESS;
      });
      if (!fastest) throw Unsupported("cuBLASLt has no algorithm for these types and sizes");
      std::memcpy(to.data(), &proposed[*fastest].algo, sizeof algorithm_);
    });
    std::memcpy(&algorithm_, kept->bytes().data(), sizeof algorithm_);
  }

  /// With no algorithm, the library takes its first proposal.
  cublasStatus_t multiply(const cublasLtMatmulAlgo_t* algorithm) const {
    static constexpr double one_double = 1;
    static constexpr float one_float = 1;
    static constexpr int32_t one_integer = 1;
    static constexpr uint64_t zero = 0;  // In every type.
    const void* one = &one_float;
    if (types_.sums == CUDA_R_64F) one = &one_double;
    if (types_.sums == CUDA_R_32I) one = &one_integer;
    void* c = pointer_to<void>(c_->memory());
    return matmul_(handle_.get(), operation_.get(), one, pointer_to<void>(b_->memory()), layout_b_.get(),
                   pointer_to<void>(a_->memory()), layout_a_.get(), &zero, c, layout_c_.get(), c,
                   layout_c_.get(), algorithm, pointer_to<void>(*workspace_), workspace_bytes, stream_);
  }

  CUstream stream_;  ///< Before the library, so that a card that is too old is refused first.
  os::Library library_{os::library_file("cublasLt", CUBLAS_VER_MAJOR)};
  decltype(&cublasLtMatmul) matmul_ = CLGAUGE_IMPORT(library_, cublasLtMatmul);
  Types types_;
  const Array* c_;
  const Array* a_;
  const Array* b_;
  std::unique_ptr<Memory> workspace_;
  std::shared_ptr<cublasLtContext> handle_;
  std::shared_ptr<cublasLtMatmulDescOpaque_t> operation_;
  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> layout_a_, layout_b_, layout_c_;
  cublasLtMatmulAlgo_t algorithm_{};
};

Launch launch_of(Run& run, const Types& types, const char* c, const char* a, const char* b) {
  return [product = std::make_shared<Product>(run, types, run.array(c), run.array(a), run.array(b))](Queue&) {
    product->enqueue();
  };
}

// Both give it the rows with their padding of zeros, since it is fastest on aligned sizes.
Launch gemm(Run& run) {
  const auto type = run.axis<std::string>("type");
  const Types types = types_of(type);
  Run::require(architecture_of(run.backend()) >= types.oldest_architecture,
               fmt::format("tensor cores for {} need sm_{} or later", type, types.oldest_architecture));
  return launch_of(run, types, "c", "a", "b");
}

Launch gemv(Run& run) { return launch_of(run, types_of("fp16"), "y", "x", "weights"); }

const LibraryVariant products{"matrix.gemm", "cublas", gemm};
const LibraryVariant vector_products{"ai.gemv", "cublas", gemv};

}  // namespace
}  // namespace clgauge::cuda
