// math.gemm and math.transpose through cuBLAS.

#include <cublas_v2.h>
#include <fmt/format.h>

#include "base/errors.hpp"
#include "core/library.hpp"
#include "core/run.hpp"
#include "cuda/api.hpp"
#include "cuda/native/launchers.hpp"
#include "os/library.hpp"

namespace clgauge::cuda {
namespace {

/// cuBLAS takes long to load, so the first case that needs it does that.
class Cublas final : public Resource {
 public:
  explicit Cublas(Device& device) {
    CUstream stream = stream_of(device);
    check(CLGAUGE_IMPORT(library, cublasCreate)(&handle), "cublasCreate");
    check(CLGAUGE_IMPORT(library, cublasSetStream)(handle, stream), "cublasSetStream");
  }
  ~Cublas() override { destroy_(handle); }

  void check(cublasStatus_t status, std::string_view call) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    const std::string message =
        fmt::format("{} failed with {}", call, CLGAUGE_IMPORT(library, cublasGetStatusName)(status));
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) {
      throw Unsupported(message);
    }
    throw DriverError(message);
  }

  os::Library library{os::library_file("cublas", CUBLAS_VER_MAJOR)};
  cublasHandle_t handle = nullptr;

 private:
  decltype(&cublasDestroy) destroy_ = CLGAUGE_IMPORT(library, cublasDestroy);
};

/// The header overloads this name in C++; the library exports this form.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                              const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);

struct Precision {
  cudaDataType inputs;
  cublasComputeType_t compute;
  int oldest_architecture;  ///< Before it, cuBLAS would do the work without tensor cores.
  std::optional<Narrow> narrow;
};

Precision precision_of(const std::string& type) {
  if (type == "fp64") return {CUDA_R_64F, CUBLAS_COMPUTE_64F, 0, {}};
  if (type == "tf32") return {CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 80, {}};
  if (type == "fp16") return {CUDA_R_16F, CUBLAS_COMPUTE_32F, 70, Narrow::fp16};
  if (type == "bf16") return {CUDA_R_16BF, CUBLAS_COMPUTE_32F, 80, Narrow::bf16};
  return {CUDA_R_32F, CUBLAS_COMPUTE_32F, 0, {}};
}

template <class T>
Launch multiply(Run& run) {
  Device& device = run.backend();
  const auto type = run.axis<std::string>("type");
  const Precision precision = precision_of(type);
  Run::require(architecture_of(device) >= precision.oldest_architecture,
               fmt::format("tensor cores for {} need sm_{} or later", type, precision.oldest_architecture));

  std::vector<std::shared_ptr<Memory>> narrowed;
  const auto operand = [&](const Array& array) -> const void* {
    if (!precision.narrow) return pointer_to<T>(array.memory());
    const size_t count = array.spec().shape.count();
    const Memory& halves = *narrowed.emplace_back(device.allocate(2 * count, Place::device));
    launch_narrow(stream_of(device), address_of(halves), pointer_to<float>(array.memory()), count,
                  *precision.narrow);
    return pointer_to<void>(halves);
  };
  const void* a = operand(run.array("a"));
  const void* b = operand(run.array("b"));

  const auto cublas = std::make_shared<Cublas>(device);
  const auto n = run.axis<size_t>("n");
  const auto product = [=, &c = run.array("c"),
                        gemm = cublas->library.template function<GemmEx>("cublasGemmEx"),
                        kept = narrowed](size_t divisor) {
    constexpr T one = 1;
    constexpr T zero = 0;
    const auto side = static_cast<int>(n / divisor);
    // cuBLAS is column-major, and there B * A is the row-major A * B.
    cublas->check(
        gemm(cublas->handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, precision.inputs, side, a,
             precision.inputs, side, &zero, pointer_to<T>(c.memory()),
             sizeof(T) == 8 ? CUDA_R_64F : CUDA_R_32F, side, precision.compute, CUBLAS_GEMM_DEFAULT),
        "cublasGemmEx");
  };
  require_short_product(run, "cuBLAS", n, product);
  return [=](Queue&) { product(1); };
}

Launch gemm(Run& run) { return run.is_fp64() ? multiply<double>(run) : multiply<float>(run); }

/// C = 1 * transposed A + 0 * B, where B may be C.
template <class T>
Launch transpose_with(Run& run, const std::shared_ptr<Cublas>& cublas, auto* geam) {
  return [=, &from = run.array("from"), &to = run.array("to"), n = run.axis<int>("n")](Queue&) {
    constexpr T one = 1;
    constexpr T zero = 0;
    T* c = pointer_to<T>(to.memory());
    cublas->check(geam(cublas->handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, pointer_to<T>(from.memory()), n,
                       &zero, c, n, c, n),
                  "cuBLAS's geam");
  };
}

Launch transpose(Run& run) {
  const auto cublas = std::make_shared<Cublas>(run.backend());
  return run.is_fp64() ? transpose_with<double>(run, cublas, CLGAUGE_IMPORT(cublas->library, cublasDgeam))
                       : transpose_with<float>(run, cublas, CLGAUGE_IMPORT(cublas->library, cublasSgeam));
}

const LibraryVariant products{"math.gemm", "cublas", gemm};
const LibraryVariant transposes{"math.transpose", "cublas", transpose};

}  // namespace
}  // namespace clgauge::cuda
