#include "cpu_ref/fft/fft.h"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "runner/plan/plan.hpp"
#include "support/cases.hpp"
#include "support/devices.hpp"
#include "support/drivers.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

constexpr const char* every_kind = " --suite smoke --set kind=c2c,r2c --set direction=forward,inverse ";

using Settings = std::vector<std::pair<std::string, std::vector<std::string>>>;

std::vector<Case> cases_with(const Settings& settings) {
  std::vector<Case> cases;
  for (const auto& [benchmark, some] : settings)
    std::ranges::copy(cases_of(benchmark, some), back_inserter(cases));
  return cases;
}

/// The lengths whose prime factors are at most 7.
std::vector<int64_t> smooth_lengths(int64_t longest) {
  std::vector<int64_t> lengths{1};
  for (const int64_t prime : {2, 3, 5, 7}) {
    for (size_t i = 0; i < lengths.size(); ++i) {
      if (lengths[i] * prime <= longest) lengths.push_back(lengths[i] * prime);
    }
  }
  std::ranges::sort(lengths);
  return {lengths.begin() + 1, lengths.end()};
}

}  // namespace

TEST_CASE("the C FFT agrees with FFTW at any length and in every kind") {
  const Sandbox sandbox;
  // FFTW's output is checked against the reference, and in fp64 the tolerance is about 1e-14 of its size.
  sandbox.expect(0, std::string("clgauge run fft -d cpu:0 --variant fftw -o r.json --set type=fp32,fp64 "
                                "--set n=2,3,12,64,97,143,210") +
                        every_kind);
  CHECK(sandbox.results().results.size() == 112);
  require_all_ok(sandbox.results());
  sandbox.expect(0,
                 "clgauge run fft.2d --suite smoke -d cpu:0 --variant fftw --set plan=measure --set "
                 "threads=1,3 -o r.json");
  require_all_ok(sandbox.results());
}

TEST_CASE("a plan of the C FFT gives the same output on any number of threads and each time") {
  for (const size_t n : {12, 64}) {
    const RefFft fft{.n = n, .rows = n, .two_dimensions = true, .fp64 = true};
    const auto from = random_values<double>(2 * n * n, n);
    std::vector<double> want(from.size());
    REQUIRE(ref_fft(want.data(), from.data(), fft));
    for (const int threads : {1, 5, 100}) {
      const std::shared_ptr<RefFftPlan> plan(ref_fft_plan(fft, threads), ref_fft_free);
      for (int launch = 0; launch < 2; ++launch) {
        std::vector<double> to(from.size());
        ref_fft_execute(plan.get(), to.data(), from.data());
        CHECK(to == want);
      }
    }
  }
}

TEST_CASE("the suites give FFTW a measured plan beside the estimated one unless the user chooses") {
  const auto count = [](const std::string& suite, const std::vector<std::string>& settings,
                        const char* plan) {
    return std::ranges::count_if(
        plan_cases(built_in(), load_suite(suite), {{"fft"}, {"fftw"}, parse_settings(settings)}),
        [&](const Case& bench_case) { return bench_case.has("plan", plan); });
  };
  CHECK(count("quick", {}, "measure") == 2);
  CHECK(count("standard", {}, "measure") == 5);
  CHECK(count("standard", {}, "estimate") == 5);
  CHECK(count("standard", {"plan=estimate"}, "measure") == 0);
  CHECK(count("standard", {"plan=estimate"}, "estimate") == 5);
  CHECK(count("full", {}, "measure") == count("full", {}, "estimate"));
}

TEST_CASE("the C FFT has NumPy's signs and layout and is not normalised") {
  const Sandbox sandbox;
  sandbox.expect(
      0, std::string(
             "clgauge run fft.2d -d cpu:0 --variant reference --set type=fp64 --set n=10,21 --dump dump") +
             every_kind);
  sandbox.python("families/fft.py", "check_reference");
}

TEST_CASE("the portable FFT is right in every kind and with one step or several") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case :
       cases_with({{"fft.1d", {"n=2", "kind=r2c", "direction=forward,inverse"}},
                   {"fft.1d", {"n=4096"}},
                   {"fft.1d", {"n=32768", "direction=forward", "batch=3"}},
                   {"fft.2d", {"n=512", "kind=r2c", "direction=inverse", "type=fp64", "timing=kernel"}}})) {
    require_ok(workbench, bench_case);
  }
}

TEST_CASE(
    "the portable FFT agrees with NumPy at prime lengths within a bound that a lower precision misses") {
  const Sandbox sandbox;
  sandbox.expect(
      0,
      "clgauge run fft.1d --suite smoke -d opencl:0 --variant portable --set n=17,4099,65537 --set "
      "direction=forward --set type=fp32,fp64 --dump dump");
  sandbox.python("families/fft.py", "check_primes");
}

TEST_CASE("the portable FFT is right in every kind at lengths with a large prime factor") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case :
       cases_with({{"fft.2d", {"n=17,34", "kind=r2c", "direction=forward,inverse", "timing=kernel"}},
                   {"fft.1d", {"n=10007", "direction=inverse", "batch=2"}},
                   {"fft.1d", {"n=20012", "kind=r2c", "direction=forward,inverse", "batch=2"}}})) {
    require_ok(workbench, bench_case);
  }
}

TEST_CASE("a plane's rows do the first stage of its columns where that saves a step and is allowed") {
  Workbench workbench(pocl_as_gpu(), {});
  const std::vector<std::string> small_groups{"n=60", "timing=kernel", "GROUP=8", "LARGEST_GROUP=8"};
  for (Case bench_case : cases_of("fft.2d", small_groups)) {
    for (const auto& [kind, direction] : {std::pair{"r2c", "forward"}, {"c2c", "inverse"}}) {
      bench_case.params["kind"] = kind;
      bench_case.params["direction"] = direction;
      bench_case.params["COLUMN_RADIX"] = 2;
      CHECK(require_ok(workbench, bench_case).kernels.size() == 2);
      bench_case.params["COLUMN_RADIX"] = 1;
      CHECK(describe(built_in(), {.bench_case = bench_case}, pocl_as_gpu().info()).kernels.size() == 3);
    }
  }
}

TEST_CASE("the portable FFT is right with every radix") {
  Workbench workbench(pocl_as_gpu(), {});
  std::set<std::string> radices;
  for (const Case& bench_case : cases_with({{"fft.1d", {"n=15,140,143,180,378", "type=fp64"}},
                                            {"fft.1d", {"n=323,667,62", "type=fp32", "POINTS=16"}}})) {
    for (const KernelRecord& kernel : require_ok(workbench, bench_case).kernels) {
      for (const std::string& option : split(kernel.build_options, ' ')) {
        if (option.starts_with("-DRADIX_")) radices.insert(option.substr(option.find('=') + 1));
      }
    }
  }
  for (const char* radix :
       {"3", "5", "6", "7", "9", "10", "11", "12", "13", "14", "15", "17", "19", "23", "29", "31"}) {
    CHECK_MESSAGE(radices.contains(radix), std::string(radix));
  }
}

TEST_CASE("oclgrind finds nothing in real FFTs of odd and even lengths in one step or several") {
  // In groups this small, 30 takes one step, and 135 two. The last step of 270 has an odd number of sub-FFTs
  // in a row, and that of 280 an even number. The plane's columns are transformed in place, and 67 is padded
  // to two steps. The rows of 48 do a stage of the columns.
  std::vector<Case> cases =
      cases_with({{"fft.1d", {"n=30,135,280", "kind=r2c", "direction=forward,inverse"}},
                  {"fft.1d", {"n=270", "kind=r2c", "direction=forward"}},
                  {"fft.1d", {"n=67,134", "kind=r2c", "direction=forward,inverse", "batch=2"}},
                  {"fft.2d", {"n=19,21,48", "direction=forward,inverse", "timing=kernel"}}});
  for (Case& bench_case : cases) {
    bench_case.params.insert({{"GROUP", 8}, {"LARGEST_GROUP", 8}, {"POINTS", 8}, {"NEIGHBOURS", 2}});
  }
  Sandbox sandbox;
  sandbox.write("suite.json", suite_of(cases));
  wrap_worker(sandbox, "oclgrind --check-api --data-races --uniform-writes --num-threads 2");
  sandbox.expect(0, "bin/clgauge run -d opencl:0 --suite suite.json --timeout 600 -o r.json");
  CHECK(sandbox.read("worker.log") == "");
  CHECK(sandbox.results().results.size() == cases.size());
  require_all_ok(sandbox.results());
}

TEST_CASE("a real FFT takes no more steps than a complex one and both take the fewest that fit in 48 KiB") {
  const auto require_steps = [](const std::string& benchmark, const std::vector<int64_t>& lengths,
                                size_t steps) {
    for (Case bench_case : cases_of(benchmark, {"kind=c2c,r2c", "direction=forward"})) {
      for (const int64_t n : lengths) {
        bench_case.params.at("n") = n;
        const Outline description = describe(built_in(), {.bench_case = bench_case}, pocl_as_gpu().info());
        CHECK_MESSAGE(description.kernels.size() == steps, label(bench_case));
      }
    }
  };
  require_steps("fft.1d", smooth_lengths(12288), 1);
  require_steps("fft.1d", {32768, 78125, 1000000}, 2);
  require_steps("fft.2d", {35, 1000, 1024, 2048, 2401, 3072, 4096, 6144}, 2);
  require_steps("fft.2d", {3125, 8192}, 3);
  // Bluestein's two FFTs share a step.
  require_steps("fft.1d", {17, 1009, 6143}, 1);
  require_steps("fft.1d", {6151, 1000003}, 3);
  require_steps("fft.2d", {149, 1531}, 2);
}

TEST_CASE("the default parameters of the FFT fit small work-groups and little local memory") {
  Case bench_case = cases_of("fft.1d", {"kind=r2c", "direction=forward", "type=fp64"}).at(0);
  std::vector<int64_t> lengths = smooth_lengths(20000);
  lengths.insert(lengths.end(), {11, 13, 17, 143, 1001, 2197, 4099, 19997});
  for (const int64_t n : lengths) {
    bench_case.params.at("n") = n;
    CHECK_NOTHROW_MESSAGE(describe(built_in(), {.bench_case = bench_case}, gpu("opencl", 16, 48, 4, true)),
                          n);
  }
}

TEST_CASE("the portable FFT is right at every power of two" * doctest::test_suite("slow")) {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case :
       cases_with({{"fft.1d", {"n=2..131072*2"}},
                   {"fft.2d", {"n=2..1024*8", "kind=c2c,r2c", "direction=forward,inverse"}}})) {
    require_ok(workbench, bench_case);
  }
}

TEST_CASE("the portable FFT is right at seeded lengths of every kind" * doctest::test_suite("slow")) {
  const Random random{1};
  uint64_t draws = 0;
  const auto one_of = [&](const auto& choices) { return choices[random.bits(draws++) % choices.size()]; };
  for (int i = 0; i < 40; ++i) {
    const bool is_plane = i % 4 == 0;
    Workbench workbench(i % 3 == 0 ? pocl() : pocl_as_gpu(), {});
    const int64_t longest = is_plane ? 1000 : 100000;
    const auto n = i % 5 < 2 ? 2 + static_cast<int64_t>(random.bits(draws++) % longest)
                             : one_of(smooth_lengths(longest));
    require_ok(workbench, one_of(cases_of(is_plane ? "fft.2d" : "fft.1d",
                                          {"n=" + std::to_string(n), "kind=c2c,r2c",
                                           "direction=forward,inverse", "type=fp32,fp64"})));
  }
}

TEST_CASE("clFFT and VkFFT are right in every kind" * doctest::test_suite("slow")) {
  const Sandbox sandbox;
  sandbox.expect(
      0, std::string(
             "clgauge run fft -d opencl --variant clfft,vkfft --set n=60 --set type=fp32,fp64 -o r.json") +
             every_kind);
  require_all_ok(sandbox.results());
}

TEST_CASE("a length that a variant cannot do is unsupported with the reason") {
  const Sandbox sandbox;
  sandbox.expect(4,
                 "clgauge run fft.1d --suite smoke --set n=101 --variant portable,clfft,reference -o r.json");
  const auto results = sandbox.results().results;
  CHECK(results.at(0).status == Status::ok);
  CHECK(results.at(1).status == Status::unsupported);
  CHECK_CONTAINS(results.at(1).message, "prime factors");
  CHECK(results.at(2).status == Status::ok);
}

TEST_CASE("an FFT's planning and transfers and transform are recorded apart") {
  Workbench workbench(pocl(), {});
  const Round round = require_ok(workbench, cases_of("fft.2d", {}, "vkfft").at(0)).rounds.at(0);
  CHECK(round.cold_start.at("plan") > 0);
  for (const char* part : {"upload", "kernel", "download"}) CHECK(round.parts.at(part) > 0);
  CHECK(round.work == 2.5 * 1024 * 10);
}

}  // namespace clgauge::test
