#include "base/containers.hpp"
#include "base/text.hpp"
#include "bench/matrix/operands.hpp"
#include "cpu_ref/ai/ai.h"
#include "cpu_ref/arithmetic/dot.h"
#include "cpu_ref/half.h"
#include "families/support.hpp"
#include "support/devices.hpp"

namespace clgauge::test {
namespace {

std::vector<uint16_t> saved_halves(const Sandbox& sandbox, const std::string& name, size_t count,
                                   Uniform range = {}) {
  std::vector<uint16_t> bits(count);
  fill_random(std::as_writable_bytes(std::span{bits}), scalar_of<Fp16>, range, {stable_hash(name)});
  save(sandbox, name, bits);
  return bits;
}

}  // namespace

TEST_CASE("the references' halves are those of Fp16") {
  const Random random{5};
  for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
    Fp16 half{};
    half.bits = static_cast<uint16_t>(bits);
    const auto value = static_cast<double>(half);
    if (!(std::abs(value) < 65504)) continue;
    REQUIRE(from_half(half.bits) == value);
    ++half.bits;
    const double gap = static_cast<double>(half) - value;
    for (const double near : {value, value + gap / 2, value + gap * random.fraction(bits)}) {
      REQUIRE(to_half(near) == Fp16{near}.bits);
    }
  }
}

TEST_CASE("the matrix product's reference agrees with NumPy in every type") {
  const Sandbox sandbox;
  constexpr size_t m = 200;
  constexpr size_t n = 67;
  constexpr size_t stride = 80;
  for (const Value& name : operand_type_axis().choices) {
    const OperandType& type = operand_type(to_string(name));
    with_types(type, [&]<class T, class Sum>(T, Sum) {
      const auto a = random_values<T>(m * stride, 1);
      const auto b = random_values<T>(n * stride, 2);
      std::vector<Sum> c(m * n);
      ref_matrix_product(c.data(), {type.id, a.data(), b.data(), m, n, 75, stride}, 3);
      save(sandbox, type.name + ".a", a);
      save(sandbox, type.name + ".b", b);
      save(sandbox, type.name + ".c", c);
    });
  }
  sandbox.python("families/matrix_and_ai.py", "check_matrix_products");
}

TEST_CASE("the references of GEMV and softmax and RMS normalisation and dot products agree with NumPy") {
  const Sandbox sandbox;
  constexpr size_t rows = 5;
  constexpr size_t stride = 96;
  const auto matrix = saved_halves(sandbox, "matrix", rows * stride, {-3, 3});
  const auto scales = saved_halves(sandbox, "scales", rows * stride / 32);
  const auto x = saved_halves(sandbox, "x", stride);
  for (const unsigned bits : {16, 8, 4}) {
    std::vector<double> y(rows);
    const auto activations = mapped(x, [](uint16_t half) { return double{from_half(half)}; });
    ref_gemv(y.data(), {matrix.data(), scales.data(), rows, stride, bits}, activations.data());
    save(sandbox, "y" + std::to_string(bits), y);
  }
  sandbox.python("families/matrix_and_ai.py", "check_gemv");

  std::vector<uint16_t> y(rows * stride, 1);
  ref_softmax(y.data(), matrix.data(), rows, 91, stride);
  save(sandbox, "softmax", y);
  std::ranges::fill(y, 1);
  ref_rmsnorm(y.data(), matrix.data(), x.data(), rows, 91, stride, 0.25);
  save(sandbox, "rmsnorm", y);
  sandbox.python("families/matrix_and_ai.py", "check_softmax_and_rmsnorm");

  const auto words = random_values<uint32_t>(5 * ref_dot_seeds, 3);
  std::vector<uint32_t> sums(ref_dot_seeds);
  ref_dots(sums.data(), words.data(), &words[4 * ref_dot_seeds], 2, 9);
  save(sandbox, "words", words);
  save(sandbox, "sums", sums);
  sandbox.python("families/matrix_and_ai.py", "check_dot_products");
}

TEST_CASE("the reference of attention agrees with NumPy in both phases") {
  const Sandbox sandbox;
  constexpr size_t heads = 8;
  constexpr size_t tokens = 37;
  const auto k = saved_halves(sandbox, "k", heads / 4 * tokens * ref_head_size);
  const auto v = saved_halves(sandbox, "v", k.size());
  for (const size_t queries : {size_t{1}, tokens}) {
    const auto q =
        saved_halves(sandbox, "q" + std::to_string(queries), heads * queries * ref_head_size, {-8, 8});
    std::vector<uint16_t> out(q.size());
    ref_attention(out.data(), q.data(), k.data(), v.data(), heads, queries, tokens);
    save(sandbox, "out" + std::to_string(queries), out);
  }
  sandbox.python("families/matrix_and_ai.py", "check_attention");
}

TEST_CASE("the matrix product's check fails for a skipped tile and a skipped step of k") {
  const std::string large = "matrix.gemm --set m=130 --set n=9 --set k=4096 --set type=bf16,fp64,int8";
  require_caught(large, "matrix/gemm.h", "epilogue(results_of", "if (work.row == 0) epilogue(results_of");
  require_caught(large, "matrix/gemm.h", "mma_step(acc,", "if (k_tile != 2 || step != 1) mma_step(acc,");
}

TEST_CASE("the matrix product's check fails for a lost split-K partial and a k-tile between two partials") {
  const std::string deep =
      "matrix.gemm --set m=5 --set n=9 --set k=32768 --set SPLIT=127 --set type=fp16,int8";
  require_caught(deep, "matrix/split_k.cl", "uint partial = 1;", "uint partial = 2;");
  require_caught(deep, "matrix/schedule.h", "/ SPLIT - work.first_k_tile;",
                 "/ SPLIT - work.first_k_tile - (work.partial == 3);");
}

TEST_CASE("the matrix product's check fails for operands that lose their last bit") {
  require_caught("matrix.gemm --set type=fp16 --set k=67,4096", "matrix/outer_product.h",
                 "half_at(vector, i)", "half_at(vector & 0xFFFEFFFEu, i)");
  require_caught("matrix.gemm --set type=fp8", "matrix/outer_product.h", "bits & 0x7F", "bits & 0x7E");
}

TEST_CASE("the checks of the language model's kernels fail for a skipped tile or step") {
  require_caught("ai.gemv --set columns=8192", "ai/gemv.h", "* (dots[r] - offset)",
                 "* (dots[r] - offset) * (vector != 9)");
  for (const std::string benchmark : {"ai.softmax", "ai.rmsnorm"}) {
    require_caught(
        benchmark + " --set columns=8192 --set SPLITS=1,3", "ai/rows.cl", "    own = with_step(own, loaded);",
        "    if (step != 1 || get_local_id(0) != 1 || get_group_id(1) != 0) own = with_step(own, loaded);");
  }
  const std::string prefill = "ai.attention --set phase=prefill --set batch=1 --set tokens=300";
  require_caught(prefill, "ai/prefill_portable.cl",
                 "const bool is_visible =", "const bool is_visible = first_key != 9 * TILE_N &&");
  require_caught(prefill, "ai/prefill_portable.cl", "uint head_tile = 0;", "uint head_tile = 1;");
  require_caught("ai.attention --set phase=decode --set batch=1 --set tokens=32768", "ai/decode.h",
                 "first + item < end ?", "first + item < end && (first + item) / 32 != 9 ?");
}

}  // namespace clgauge::test
