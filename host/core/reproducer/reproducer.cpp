#include "core/reproducer/reproducer.hpp"

#include "core/measure/dump.hpp"
#include "core/reproducer/c_program.hpp"
#include "core/run.hpp"
#include "device/host_memory.hpp"
#include "os/files.hpp"
#include "picture/npy.hpp"

namespace clgauge {
namespace {

/// The loop count of a peak kernel, which a run sets by timing.
constexpr uint32_t iterations = 64;
constexpr size_t most_slices = 16;

/// Ends the host file, which may go on to read outputs that no device has made.
struct AllChecked {};

class ReproducerMode final : public Mode {
 public:
  /// With an empty folder it writes no data.
  ReproducerMode(CProgram& program, std::filesystem::path folder)
      : program_(&program), workbench_(program, {}), folder_(std::move(folder)) {}

  Workbench* workbench() const override { return &workbench_; }
  size_t bytes() const { return bytes_; }

  void measure(Run&, const Declaration& declared, Workspace& workspace, size_t pieces,
               const SlicedLaunch& launch) override {
    unchecked_ = std::ranges::count_if(workspace.arrays, &Array::is_output);
    if (auto& count = workspace.iterations; count && count->limit > 0)
      count->count = std::min(count->limit, iterations);
    for (Kernel& kernel : workspace.kernels) kernel.program = workbench_.compile(kernel.source).program.get();
    for (Array& array : workspace.arrays) program_->add(array);
    for (Array& array : workspace.arrays) {
      const ArraySpec& spec = array.spec();
      if (!spec.has_contents()) continue;
      bytes_ += spec.bytes();
      if (!folder_.empty())
        NpyWriter(folder_ / contents_file(spec), spec.type, spec.shape.sides).append(array.contents());
    }
    Queue queue(*program_);
    const size_t slice = divide_up(pieces, most_slices);
    for (size_t first = 0; first < pieces; first += slice) {
      launch(queue, {static_cast<uint32_t>(first), static_cast<uint32_t>(std::min(slice, pieces - first))});
    }
    if (const auto& remote = declared.remote_output) remote->collect();
    for (const Array& array : workspace.arrays) {
      if (array.spec().is_guarded && !array.is_output()) program_->verify_intact(array);
    }
  }

  double expect(Array& output, Tolerance tolerance, const Reference<std::byte>& reference) override {
    const ArraySpec& spec = output.spec();
    const Shape shape = reference.period > 0 ? Shape{reference.period} : spec.shape;
    program_->verify(output, tolerance, expected_file(spec), shape.count(), reference.partial);
    bytes_ += shape.count() * spec.type.bytes;
    if (!folder_.empty()) {
      const os::Pages expected(shape.count() * spec.type.bytes);
      fill_parallel(expected.bytes(), poison_pattern);
      reference.oracle(expected.bytes().data());
      NpyWriter(folder_ / expected_file(spec), spec.type, shape.sides).append(expected.bytes());
    }
    if (--unchecked_ == 0) throw AllChecked{};
    return 0;
  }

 private:
  CProgram* program_;
  mutable Workbench workbench_;
  std::filesystem::path folder_;
  size_t bytes_ = 0;
  ptrdiff_t unchecked_ = 0;
};

/// Returns the size of the data.
size_t trace(const Benchmark& benchmark, const Job& job, CProgram& program,
             const std::filesystem::path& data_folder) {
  ReproducerMode mode(program, data_folder);
  Run run(benchmark, job, program.info(), mode);
  try {
    benchmark.body(run);
  } catch (const AllChecked&) {
    return mode.bytes();
  }
  throw Unsupported("the case does not check all its outputs");
}

}  // namespace

size_t write_reproducer(const Catalogue& catalogue, const Job& job, const DeviceInfo& device,
                        const std::filesystem::path& folder, size_t most_bytes,
                        const std::string& other_folder) {
  const Benchmark& benchmark = catalogue.of(job.bench_case);
  std::optional<CProgram> program(std::in_place, device);
  const size_t bytes = trace(benchmark, job, *program, {});
  // The program and the data come from one pass, as a case may draw numbers that no seed repeats.
  if (bytes <= most_bytes) trace(benchmark, job, program.emplace(device), folder);
  os::replace_file(folder / "repro.c", {program->text(catalogue.info().label(job.bench_case), other_folder)});
  return bytes;
}

}  // namespace clgauge
