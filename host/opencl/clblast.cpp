// math.gemm through CLBlast.

#include <clblast_c.h>

#include "core/library.hpp"
#include "core/run.hpp"
#include "opencl/api.hpp"
#include "os/library.hpp"

namespace clgauge::opencl {
namespace {

/// CLBlast takes its tiles from a table of devices, and does not shrink them for one that it does not know.
void check_product(CLBlastStatusCode status) {
  Run::require(status != CLBlastInvalidLocalThreadsTotal && status != CLBlastInvalidLocalThreadsDim,
               "CLBlast's work-groups are too large for this device");
  Run::require(status != CLBlastInvalidLocalMemUsage, "CLBlast needs more local memory than this device has");
  check(status, "CLBlast's GEMM");
}

template <class Gemm, class WorkspaceSize>
Launch multiply_with(Run& run, Gemm* gemm, WorkspaceSize* workspace_size) {
  const auto n = run.axis<size_t>("n");
  cl_command_queue queue = queue_of(run.backend());
  size_t bytes = 0;
  check(workspace_size(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 0, n, 0, n, 0,
                       n, &queue, &bytes),
        "CLBlast's workspace size");
  const auto buffer = [&run](const char* name) { return buffer_of(run.array(name).memory()); };
  const auto multiply = [=](size_t side, cl_mem workspace) {
    cl_command_queue own_queue = queue;
    check_product(gemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1,
                       buffer("a"), 0, side, buffer("b"), 0, side, 0, buffer("c"), 0, side, &own_queue,
                       nullptr, workspace));
  };
  require_short_product(run, "CLBlast", n, [&](size_t divisor) { multiply(n / divisor, nullptr); });
  run.scratch<uint8_t>("workspace", std::max<size_t>(bytes, 1));
  return [=](Queue&) { multiply(n, buffer("workspace")); };
}

Launch gemm(Run& run) {
  const os::Library clblast(os::library_file("clblast", 1));
  if (run.is_fp64()) {
    return multiply_with(run, CLGAUGE_IMPORT(clblast, CLBlastDgemmWithTempBuffer),
                         CLGAUGE_IMPORT(clblast, CLBlastDGemmTempBufferSize));
  }
  return multiply_with(run, CLGAUGE_IMPORT(clblast, CLBlastSgemmWithTempBuffer),
                       CLGAUGE_IMPORT(clblast, CLBlastSGemmTempBufferSize));
}

const LibraryVariant registration{"math.gemm", "clblast", gemm};

}  // namespace
}  // namespace clgauge::opencl
