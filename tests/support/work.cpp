// The work of each benchmark, from its axes and from the sizes of the outputs that were checked.

#include "support/work.hpp"

#include <algorithm>
#include <cmath>

#include "core/benchmark.hpp"
#include "core/job.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

struct Problem {
  const Result& result;
  Outline description;

  double axis(const std::string& name) const { return real_of(result.bench_case.params.at(name)); }
  double parameter(const std::string& name) const {
    return static_cast<double>(result.kernel_parameters.at(name));
  }
  double iterations() const { return static_cast<double>(result.rounds.at(0).iterations); }
  double elements(const std::string& array) const {
    const auto found = std::ranges::find(description.arrays, array, &ArraySpec::name);
    REQUIRE_MESSAGE(found != description.arrays.end(), array);
    return static_cast<double>(found->shape.count());
  }
  double real_bytes() const { return result.bench_case.has("type", "fp64") ? 8 : 4; }
  double touched_bytes() const {
    double bytes = 0;
    const auto words = static_cast<size_t>(axis("bytes") / 4);
    const auto stride = static_cast<size_t>(axis("stride"));
    for (auto word = static_cast<size_t>(axis("offset")); word < words; word += stride) bytes += 4;
    return bytes;
  }
};

/// Empty where a results file does not hold enough to tell.
using Figure = std::function<std::optional<double>(const Problem&)>;

/// Each output is the sum of one work-item's chains, and there are starts for 3,072 distinct work-items.
Figure chains(double operations_a_step) {
  return [=](const Problem& p) -> std::optional<double> {
    if (p.result.bench_case.variant == "reference") return std::nullopt;  // It does not record STEPS.
    const double all_chains = p.elements("sums") * p.elements("starts") / 3072;
    return all_chains * p.parameter("STEPS") * p.iterations() * operations_a_step;
  };
}

/// Radix 2 has log2(n) levels of n / 2 butterflies, each of one complex product and two complex sums.
double fft_flops(const Problem& p, double lines) {
  const double n = p.axis("n");
  return lines * std::log2(n) * n / 2 * (6 + 2 + 2) / (p.result.bench_case.has("kind", "r2c") ? 2 : 1);
}

double rainbow_hashes(const Problem& p) {
  const double planted = p.elements("table") - p.axis("chains");
  double hashes = p.axis("chains") * p.axis("length");
  for (int column = 1; column < p.axis("length"); ++column) hashes += planted * (p.axis("length") - column);
  return hashes;
}

double attention(const Problem& p) {
  const double heads = p.axis("batch") * p.axis("heads");
  if (p.result.bench_case.has("phase", "decode"))
    return (2 * heads + 2 * heads / 4 * p.axis("tokens")) * 128 * 2;
  double pairs = 0;
  for (int query = 1; query <= p.axis("tokens"); ++query) pairs += query;
  return heads * pairs * (2 * 128 + 2 * 128);
}

const std::map<std::string, Figure>& figures() {
  using P = const Problem&;
  const Figure one = [](P) { return 1; };
  const Figure bytes = [](P p) { return p.axis("bytes"); };
  const Figure pixels = [](P p) { return p.axis("width") * p.axis("height"); };
  const Figure samples = [](P p) { return p.axis("samples"); };
  const Figure calls = [](P p) { return p.elements("sums") * p.iterations() * 32; };
  const Figure additions = [](P p) { return p.elements("values") * p.iterations() * 8; };
  const auto loads = [](P p) { return p.elements("sums") * p.iterations() * p.parameter("LOADS"); };
  static const std::map<std::string, Figure> all{
      {"ai.attention", attention},
      {"ai.gemv",
       [](P p) {
         const Case& its = p.result.bench_case;
         const double scales = its.has("weights", "fp16") ? 0 : std::ceil(p.axis("columns") / 32);
         const double each = its.has("weights", "fp16") ? 2 : its.has("weights", "q8") ? 1 : 0.5;
         return p.elements("y") * (std::ceil(each * p.axis("columns")) + 2 * scales + 4) +
                2 * p.axis("columns");
       }},
      {"ai.model", one},
      {"ai.rmsnorm", [](P p) { return (2 * p.axis("rows") + 1) * p.axis("columns") * 2; }},
      {"ai.softmax", [](P p) { return 2 * p.axis("rows") * p.axis("columns") * 2; }},
      {"api.call",
       [](P p) { return p.result.bench_case.has("call", "set_argument") ? p.elements("to") : 1; }},
      {"compiler.random", one},
      {"crypto.aes", bytes},
      {"crypto.rainbow", rainbow_hashes},
      {"crypto.sha1", [](P p) { return p.elements("digests") / 5 * p.iterations(); }},
      {"fft.1d", [](P p) { return fft_flops(p, p.axis("batch")); }},
      {"fft.2d", [](P p) { return fft_flops(p, p.axis("n") + p.axis("n")); }},
      {"fp16.fma", chains(2)},
      {"fp32.add", chains(1)},
      {"fp32.fma", chains(2)},
      {"fp32.mul", chains(1)},
      {"fp32.special", calls},
      {"fp64.add", chains(1)},
      {"fp64.fma", chains(2)},
      {"fp64.mul", chains(1)},
      {"fp64.special", calls},
      {"image.convolve", pixels},
      {"image.denoise", pixels},
      {"image.histogram", pixels},
      {"image.resize",
       [](P p) {
         const auto side = [&](const char* name) {
           return std::max(1.0, std::floor(p.axis(name) * p.axis("scale") + 0.5));
         };
         return side("width") * side("height");
       }},
      {"int32.add", chains(1)},
      {"int32.bitwise", chains(3 + 3)},
      {"int32.branch", chains(2)},
      {"int32.mad", chains(2)},
      {"int32.mul", chains(1)},
      {"int64.mad", chains(2)},
      {"int8.dot",
       [](P p) {
         return p.elements("sums") * p.elements("starts") / 256 * p.parameter("STEPS") * p.iterations() *
                (4 + 4);
       }},
      {"irregular.scan", [](P p) { return (p.elements("words") + p.elements("sums")) * 4; }},
      {"irregular.sort", [](P p) { return p.elements("sorted_keys"); }},
      {"irregular.spmv", [](P p) { return 2 * p.elements("columns"); }},
      {"launch.compile", one},
      {"launch.latency", one},
      {"local.atomic", additions},
      {"local.bandwidth", [=](P p) { return loads(p) * p.axis("type"); }},
      {"local.barrier", [](P p) { return 4 * p.iterations(); }},
      {"local.conflict", [=](P p) { return loads(p) * 4; }},
      {"math.dct8x8",
       [](P p) {
         return (std::pow(p.axis("n"), 2) + 64 * std::pow(std::ceil(p.axis("n") / 8), 2)) * p.real_bytes();
       }},
      {"math.gemm", [](P p) { return p.elements("c") * (p.axis("n") + p.axis("n")); }},
      {"math.reduce", [](P p) { return (p.elements("values") + p.elements("sum")) * p.real_bytes(); }},
      {"math.transpose", [](P p) { return 2 * std::pow(p.axis("n"), 2) * p.real_bytes(); }},
      {"math.vector_add", [](P p) { return (p.elements("a") + p.elements("b") + p.elements("c")) * 4; }},
      {"matrix.gemm", [](P p) { return p.elements("c") * 2 * p.axis("k"); }},
      {"matrix.peak",
       [](P p) {
         return p.elements("tiles") * 2 * p.elements("a") / p.parameter("TILE_M") * p.iterations();
       }},
      {"memory.atomic", additions},
      {"memory.copy", [](P p) { return 2 * p.touched_bytes(); }},
      {"memory.image", [](P p) { return p.axis("bytes") + 4 * p.elements("sums"); }},
      {"memory.latency", [](P p) { return 64 * p.iterations(); }},
      {"memory.read", [](P p) { return p.touched_bytes() + 4 * p.elements("sums"); }},
      {"memory.triad", [](P p) { return 3 * p.touched_bytes(); }},
      {"memory.write", [](P p) { return p.touched_bytes(); }},
      {"montecarlo.circle", samples},
      {"montecarlo.integrate", samples},
      {"physics.lbm", [](P p) { return p.elements("after") / 19 * p.axis("steps"); }},
      {"physics.nbody", [](P p) { return p.elements("accelerations") / 3 * p.elements("bodies") / 4 * 20; }},
      {"roofline.fp32", [](P p) { return p.elements("to") * p.axis("fmas") * 2; }},
      {"string.hybrid", bytes},
      {"string.match", bytes},
      {"string.stream", bytes},
      {"transfer.bidir", [](P p) { return 2 * p.axis("bytes"); }},
      {"transfer.d2h", bytes},
      {"transfer.h2d", bytes}};
  return all;
}

}  // namespace

bool has_defined_work(const std::string& benchmark) { return figures().contains(benchmark); }

void require_defined_work(const Results& results) {
  for (const Result& result : results.results) {
    if (result.status != Status::ok || !has_defined_work(result.bench_case.benchmark)) continue;
    INFO(label(result.bench_case) << " on " << result.device);
    const DeviceInfo& device = *std::ranges::find(results.devices, result.device, &DeviceInfo::id);
    const Outline description = describe(
        built_in(), {.bench_case = result.bench_case, .kernel_parameters = result.kernel_parameters}, device);
    if (const auto work = figures().at(result.bench_case.benchmark)({result, description})) {
      CHECK(result.rounds.at(0).work == doctest::Approx(*work).epsilon(1e-12));
    }
  }
}

}  // namespace clgauge::test
