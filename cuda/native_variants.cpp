// Joins the kernels in native/ to their benchmarks.

#include "core/library.hpp"
#include "core/run.hpp"
#include "cuda/api.hpp"
#include "cuda/native/launchers.hpp"

namespace clgauge::cuda {
namespace {

Launch vector_add(Run& run) {
  return [&a = run.array("a"), &b = run.array("b"), &c = run.array("c"), n = run.axis<size_t>("n"),
          stream = stream_of(run.backend())](Queue&) {
    launch_vector_add(stream, pointer_to<int32_t>(c.memory()), pointer_to<int32_t>(a.memory()),
                      pointer_to<int32_t>(b.memory()), n);
  };
}

const LibraryVariant registration{"math.vector_add", "native", vector_add};

}  // namespace
}  // namespace clgauge::cuda
