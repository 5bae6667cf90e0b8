#include "user/user_kernels.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "user/readers.hpp"
#include "user/user_kernel.hpp"

namespace clgauge::user {
namespace fs = std::filesystem;

namespace {

Variant variant_of(const Candidate& candidate, VariantRole role) {
  const auto has_macro = [candidate](const std::string& name) {
    return candidate.parameters.contains(name) ||
           (plain_name(name, "") == name && candidate.text.find(name) != std::string::npos);
  };
  return {.name = candidate.name,
          .backends = {candidate.is_cuda ? "cuda" : "opencl"},
          .role = role,
          .has_macro = has_macro,
          .parameters = candidate.parameters};
}

void add_problem(Benchmark& benchmark, const std::shared_ptr<const Problem>& problem) {
  std::vector<std::string> sweep;
  for (const auto& [name, values] : problem->axes) {
    benchmark.axes.push_back(Axis::count(name, values.front(), {1, most_work_items}));
    sweep.push_back(fmt::format("{}={}", name, fmt::join(values, ",")));
  }
  benchmark.smoke = benchmark.quick = benchmark.standard = {join(sweep, " ")};
  for (const Candidate& candidate : problem->candidates) {
    Variant& variant = benchmark.variants.emplace_back(variant_of(candidate, VariantRole::candidate));
    if (!candidate.is_reference) continue;
    // It stays the kernel that made the expected values.
    variant.role = VariantRole::reference_kernel;
    variant.has_macro = [](const std::string&) { return false; };
    variant.parameters = {};
    benchmark.make_reference = [problem](const Job& job, Workbench& workbench) {
      make_reference(*problem, job, workbench);
    };
  }
  benchmark.body = [problem](Run& run) { run_candidate(run, *problem); };
}

Benchmark benchmark_of(const std::string& id, UserKernel description) {
  const auto kernel = std::make_shared<const UserKernel>(std::move(description));
  Benchmark benchmark{.id = id,
                      .summary = printable(kernel->summary),
                      .revision = kernel->revision(),
                      .unit = kernel->unit,
                      .has_portable = false,
                      .has_reference = false,
                      .files = kernel->files};
  if (kernel->problem) {
    add_problem(benchmark, kernel->problem);
    return benchmark;
  }
  benchmark.body = [kernel](Run& run) { run_test(run, *kernel); };
  benchmark.variants = {variant_of(
      {.name = "portable", .is_cuda = kernel->is_cuda, .text = kernel->source + kernel->build_options},
      VariantRole::plain)};
  if (!kernel->from_piglit) return benchmark;
  const std::vector<std::string> names = mapped(kernel->tests, &Test::name);
  benchmark.axes = {Axis::choice("test", {names.begin(), names.end()})};
  benchmark.smoke = benchmark.quick = benchmark.standard = {"test=" + join(names, ",")};
  return benchmark;
}

/// Two programs may have the same kernel, so a recording whose name is taken adds those of its folders.
void add_kernel(Catalogue& catalogue, const fs::path& file) {
  UserKernel kernel = read_kernel(file);
  std::string id = fmt::format("{}.{}", category, kernel.name);
  fs::path folder = fs::canonical(file).parent_path();
  while (const Benchmark* twin = catalogue.find(id)) {
    if (fs::equivalent(twin->files.at(0), file)) return;
    if (!kernel.is_recording || !folder.has_filename()) {
      throw InputError(fmt::format("{} and {} would both be {}. Rename one", twin->files.at(0).string(),
                                   file.string(), id));
    }
    id += "." + plain_name(folder.filename().string(), "+-");
    folder = folder.parent_path();
  }
  catalogue.add(benchmark_of(id, std::move(kernel)));
}

}  // namespace

void add_kernels(Catalogue& catalogue, const std::vector<std::string>& paths) {
  as_input_error<std::runtime_error>("--kernels: ", [&] {
    for (const fs::path path : paths) {
      for (const fs::path& file : fs::is_directory(path) ? kernels_in(path) : std::set{path})
        add_kernel(catalogue, file);
    }
  });
}

void add_kernel_of(Catalogue& catalogue, const Job& job) {
  if (job.kernel_file.empty()) return;
  try {
    const std::string& id = job.bench_case.benchmark;
    if (catalogue.find(id) == nullptr) catalogue.add(benchmark_of(id, read_kernel(job.kernel_file)));
  } catch (const std::runtime_error&) {
    throw InputChanged(job.kernel_file);
  }
  const Benchmark* benchmark = catalogue.find(job.bench_case.benchmark);
  if (benchmark == nullptr || benchmark->revision != job.revision ||
      catalogue.variant_of(job.bench_case) == nullptr)
    throw InputChanged(job.kernel_file);
}

}  // namespace clgauge::user
