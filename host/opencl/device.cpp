#include "opencl/device.hpp"

#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <deque>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/host_memory.hpp"
#include "device/sm_90a.hpp"

namespace clgauge::opencl {
namespace {

/// On NVIDIA's driver 580, filling 15 GiB breaks the context, whether in one command or in pieces. So a
/// kernel fills what is larger than this, and copies go in pieces.
constexpr size_t longest_command_bytes = 1 << 30;

/// Builds one of the bindings' objects, whose constructors take a pointer to an error code last.
template <class Object, class... Arguments>
Object create(std::string_view call, Arguments&&... arguments) {
  cl_int code = CL_SUCCESS;
  Object object(std::forward<Arguments>(arguments)..., &code);
  check(code, call);
  return object;
}

std::byte* map(const cl::CommandQueue& queue, const cl::Buffer& buffer, cl_map_flags flags, size_t offset,
               size_t bytes) {
  cl_int code = CL_SUCCESS;
  void* address = queue.enqueueMapBuffer(buffer, CL_TRUE, flags, offset, bytes, nullptr, nullptr, &code);
  check(code, "clEnqueueMapBuffer");
  return static_cast<std::byte*>(address);
}

struct DeviceMemory final : Memory {
  explicit DeviceMemory(cl::Buffer buffer) : buffer(std::move(buffer)) {}
  cl::Buffer buffer;
};

struct ImageMemory final : Memory {
  explicit ImageMemory(cl::Image2D image) : image(std::move(image)) {}
  cl::Image2D image;
};

/// OpenCL has no call for pinned memory. Drivers pin a CL_MEM_ALLOC_HOST_PTR buffer, and recognise its
/// mapping when that is the host pointer of a transfer.
class PinnedMemory final : public Memory {
 public:
  PinnedMemory(const cl::Context& context, cl::CommandQueue queue, size_t bytes)
      : queue_(std::move(queue)),
        buffer_(create<cl::Buffer>("clCreateBuffer", context, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr)),
        address_(map(queue_, buffer_, CL_MAP_READ | CL_MAP_WRITE, 0, bytes)) {}
  ~PinnedMemory() override {
    queue_.enqueueUnmapMemObject(buffer_, address_);
    queue_.finish();
  }
  std::byte* host() const override { return address_; }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::byte* address_;
};

struct BuiltKernel final : Program {
  std::string name;
  mutable cl::Kernel kernel;  // Setting arguments changes the driver's object only.
  cl::Device device;
  size_t opt_in_bytes = 0;  ///< Of local memory, if it has more than the device reports.

  std::string binary() const override {
    const auto binaries = kernel.getInfo<CL_KERNEL_PROGRAM>().getInfo<CL_PROGRAM_BINARIES>();
    return binaries.empty() ? "" : std::string(binaries.front().begin(), binaries.front().end());
  }

  KernelCode resources() const override {
    const auto ask = [&]<class T>(cl_kernel_work_group_info query, T value) {
      return kernel.getWorkGroupInfo(device, query, &value) == CL_SUCCESS ? std::optional<uint64_t>{value}
                                                                          : std::nullopt;
    };
    return {.private_bytes = ask(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{}),
            .local_bytes = ask(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{})};
  }
};

const cl::Buffer& handle(const Memory& memory) { return dynamic_cast<const DeviceMemory&>(memory).buffer; }

/// Null for a buffer.
const cl::Image2D* image_in(const Memory& memory) {
  const auto* image = dynamic_cast<const ImageMemory*>(&memory);
  return image != nullptr ? &image->image : nullptr;
}

/// A buffer's parent and its offset there. PoCL 3.1 crashes on a copy between an image and a sub-buffer.
std::pair<cl::Buffer, size_t> root_of(const cl::Buffer& buffer) {
  const cl::Memory parent = buffer.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>();
  return {parent() != nullptr ? cl::Buffer(parent(), true) : buffer, buffer.getInfo<CL_MEM_OFFSET>()};
}

cl::array<size_t, 3> extent_of(const cl::Image2D& image) {
  return {image.getImageInfo<CL_IMAGE_WIDTH>(), image.getImageInfo<CL_IMAGE_HEIGHT>(), 1};
}

/// On a profiling queue rusticl waits for timestamps after every command, and ROCm signals each one, though
/// only markers are asked for their times. That would count in short launches.
bool profiling_slows_commands(const cl::Context& context, const cl::Device& device) {
  constexpr int commands = 32;
  const auto buffer = create<cl::Buffer>("clCreateBuffer", context, CL_MEM_READ_WRITE, 4, nullptr);
  const std::array queues{
      create<cl::CommandQueue>("clCreateCommandQueue", context, device, cl_command_queue_properties{0}),
      create<cl::CommandQueue>("clCreateCommandQueue", context, device,
                               cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})};
  std::array quickest{Seconds::max(), Seconds::max()};
  for (size_t turn = 0; turn < 16; ++turn) {
    const cl::CommandQueue& queue = queues.at(turn % 2);
    const Stopwatch watch;
    for (int i = 0; i < commands; ++i) check(queue.enqueueFillBuffer(buffer, i, 0, 4), "clEnqueueFillBuffer");
    check(queue.finish(), "clFinish");
    quickest.at(turn % 2) = std::min(quickest.at(turn % 2), watch.elapsed() / commands);
  }
  const auto [plain, profiled] = quickest;
  return profiled > 1.5 * plain && profiled > plain + Seconds{2e-6};
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(cl_device_id device, DeviceInfo info)
      : info_(std::move(info)),
        device_(device, true),
        context_(create<cl::Context>("clCreateContext", device_, nullptr, nullptr, nullptr)),
        profiles_(info_.is_cpu() || !profiling_slows_commands(context_, device_)) {
    queue(0);
  }

  const DeviceInfo& info() const override { return info_; }

  std::optional<size_t> free_bytes() const override {
    // In KiB. A second number, the largest free block, may follow.
    std::array<size_t, 2> free{};
    const bool is_known = info_.has_extension("cl_amd_device_attribute_query") &&
                          device_.getInfo(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, &free) == CL_SUCCESS &&
                          free[0] > 0;
    return is_known ? std::optional{free[0] << 10} : std::nullopt;
  }

  std::unique_ptr<Memory> allocate(size_t bytes, Place place) override {
    if (place == Place::pinned) return std::make_unique<PinnedMemory>(context_, queue(0), bytes);
    if (place != Place::device) return std::make_unique<PageableMemory>(bytes);
    return std::make_unique<DeviceMemory>(
        create<cl::Buffer>("clCreateBuffer", context_, CL_MEM_READ_WRITE, bytes, nullptr));
  }

  std::unique_ptr<Memory> view(const Memory& whole, size_t offset, size_t bytes) override {
    const cl_buffer_region region{offset, bytes};
    cl_int code = CL_SUCCESS;
    cl::Buffer part =
        cl::Buffer(handle(whole)).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    check(code, "clCreateSubBuffer");
    return std::make_unique<DeviceMemory>(std::move(part));
  }

  std::unique_ptr<Memory> make_image(size_t width, size_t height,
                                     std::span<const std::byte> pixels) override {
    auto image = allocate_image(rgba_image(width, height, pixels.size()));
    check(queue(0).enqueueWriteImage(*image_in(*image), CL_TRUE, {0, 0, 0}, {width, height, 1}, 0, 0,
                                     const_cast<std::byte*>(pixels.data())),
          "clEnqueueWriteImage");
    return image;
  }

  std::unique_ptr<Memory> allocate_image(const ImageShape& shape) override {
    const size_t widest = device_.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>();
    const size_t tallest = device_.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>();
    if (shape.width > widest || shape.height > tallest) {
      throw Unsupported(fmt::format("needs an image of {} x {}; the limit is {} x {}", shape.width,
                                    shape.height, widest, tallest));
    }
    cl_int code = CL_SUCCESS;
    cl::Image2D image(context_, shape.is_written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
                      {shape.order.code, shape.type.code}, shape.width, shape.height, 0, nullptr, &code);
    if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED) {
      throw Unsupported(fmt::format("the device has no {} images of {}", shape.order.name, shape.type.name));
    }
    check(code, "clCreateImage");
    return std::make_unique<ImageMemory>(std::move(image));
  }

  std::unique_ptr<Program> compile(const KernelSource& source) override {
    if (!programs_.contains(source.key())) programs_[source.key()] = build(source);
    auto built = std::make_unique<BuiltKernel>();
    built->name = source.name;
    built->device = device_;
    built->opt_in_bytes = source.opt_in_local_bytes;
    cl_int code = CL_SUCCESS;
    built->kernel = cl::Kernel(programs_.at(source.key()), source.name.c_str(), &code);
    if (code != CL_SUCCESS && built->opt_in_bytes > 0) throw LocalMemoryRefused(built->opt_in_bytes);
    if (code != CL_SUCCESS) {
      throw BuildFailure(fmt::format("clCreateKernel failed with {} for '{}' in {}", error_name(code),
                                     source.name, source.file),
                         "");
    }
    const cl_ulong local_bytes = built->kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_);
    // Hopper has 227 KiB for a work-group, of which its driver reports 48.
    if (local_bytes > info_.local_memory_bytes && !needs_sm_90a(source.text) && built->opt_in_bytes == 0) {
      throw LocalMemoryTooLarge(local_bytes, info_.local_memory_bytes);
    }
    return built;
  }

  void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
              std::span<const Argument> arguments) override {
    const auto& built = dynamic_cast<const BuiltKernel&>(program);
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      if (const cl_int code = set_argument(built.kernel, index, arguments[index]); code != CL_SUCCESS) {
        check(code, fmt::format("clSetKernelArg for argument {} of '{}'", index, built.name));
      }
    }
    const bool has_offset = range.offset != std::array<size_t, 3>{};
    const cl_int code = clEnqueueNDRangeKernel(
        queue(queue_index)(), built.kernel(), range.dimensions, has_offset ? range.offset.data() : nullptr,
        range.global.data(), range.local ? range.local->data() : nullptr, 0, nullptr, nullptr);
    if (code == CL_SUCCESS) return;
    if (code == CL_OUT_OF_RESOURCES && built.opt_in_bytes > 0) throw LocalMemoryRefused(built.opt_in_bytes);
    if (range.local) throw_if_a_limit(code, built, range.global, *range.local);
    check(code, "clEnqueueNDRangeKernel of '" + built.name + "'");
  }

  void upload(QueueIndex queue_index, const Memory& to, size_t offset, HostSpan from) override {
    if (from.place == Place::mapped) {
      std::byte* address =
          map(queue(queue_index), handle(to), CL_MAP_WRITE_INVALIDATE_REGION, offset, from.bytes);
      copy_parallel(address, from.data, from.bytes);
      return check(queue(queue_index).enqueueUnmapMemObject(handle(to), address), "clEnqueueUnmapMemObject");
    }
    check(queue(queue_index).enqueueWriteBuffer(handle(to), CL_FALSE, offset, from.bytes, from.data),
          "clEnqueueWriteBuffer");
  }

  void download(QueueIndex queue_index, HostSpan to, const Memory& from, size_t offset) override {
    if (to.place == Place::mapped) {
      std::byte* address = map(queue(queue_index), handle(from), CL_MAP_READ, offset, to.bytes);
      copy_parallel(to.data, address, to.bytes);
      return check(queue(queue_index).enqueueUnmapMemObject(handle(from), address),
                   "clEnqueueUnmapMemObject");
    }
    check(queue(queue_index).enqueueReadBuffer(handle(from), CL_FALSE, offset, to.bytes, to.data),
          "clEnqueueReadBuffer");
  }

  void copy(QueueIndex queue_index, const Memory& to, const Memory& from, size_t bytes) override {
    if (const auto* image = image_in(to)) {
      const auto [buffer, offset] = root_of(handle(from));
      return check(queue(queue_index).enqueueCopyBufferToImage(buffer, *image, offset, {}, extent_of(*image)),
                   "clEnqueueCopyBufferToImage");
    }
    if (const auto* image = image_in(from)) {
      const auto [buffer, offset] = root_of(handle(to));
      return check(queue(queue_index).enqueueCopyImageToBuffer(*image, buffer, {}, extent_of(*image), offset),
                   "clEnqueueCopyImageToBuffer");
    }
    for (size_t at = 0; at < bytes; at += longest_command_bytes) {
      check(queue(queue_index)
                .enqueueCopyBuffer(handle(from), handle(to), at, at,
                                   std::min(bytes - at, longest_command_bytes)),
            "clEnqueueCopyBuffer");
    }
  }

  void fill(QueueIndex queue_index, const Memory& to, uint32_t pattern, size_t bytes) override {
    if (bytes <= longest_command_bytes) {
      return check(queue(queue_index).enqueueFillBuffer(handle(to), pattern, 0, bytes),
                   "clEnqueueFillBuffer");
    }
    constexpr size_t block_words = 1 << 15;
    const auto kernel = compile(KernelFiles{}.source("opencl", "harness/fill.cl", "fill_words",
                                                     {{"BLOCK", std::to_string(block_words)}}));
    const size_t groups = (bytes / 4 + block_words - 1) / block_words;
    launch(queue_index, *kernel,
           NdRange::of_groups({groups, 1}, {std::min<size_t>(info_.max_group_size, 64), 1}),
           std::array<Argument, 3>{{{.memory = &to},
                                    {.scalar = pattern, .size = 4},
                                    {.scalar = bytes / 4 - (groups - 1) * block_words, .size = 4}}});
  }

  void flush(QueueIndex queue_index) override { check(queue(queue_index).flush(), "clFlush"); }

  // On rusticl 22.3, clFinish does not wait for commands that were flushed before it.
  void wait(QueueIndex queue_index) override { check(mark(queue(queue_index)).wait(), "clWaitForEvents"); }

  void call_back(QueueIndex queue_index, std::function<void()>& function) override {
    const auto call = [](cl_event, cl_int, void* data) { (*static_cast<std::function<void()>*>(data))(); };
    check(mark(queue(queue_index)).setCallback(CL_COMPLETE, call, &function), "clSetEventCallback");
    flush(queue_index);
  }

  void depend(QueueIndex waiting, QueueIndex awaited) override {
    const std::vector events{mark(queue(awaited))};
    if (awaited != waiting) flush(awaited);  // The specification asks for it.
    check(queue(waiting).enqueueBarrierWithWaitList(&events), "clEnqueueBarrierWithWaitList");
  }

  void open_out_of_order(QueueIndex queue_index) override {
    if (queue_index < queues_.size()) return;
    if ((device_.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0)
      throw Unsupported("the driver does not offer out-of-order queues on this device");
    add_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  }

  void close_extra_queues() override { queues_.resize(1); }

  void finish() override {
    for (const auto& each : queues_) check(each.finish(), "clFinish");
  }

  std::optional<Seconds> time(const std::function<void()>& enqueue) override {
    const auto starts = mark_queues();
    enqueue();
    const auto ends = mark_queues();
    check(cl::Event::waitForEvents(ends), "clWaitForEvents");  // For the reason that `wait` gives.
    finish();
    const auto start_times = times_of(starts);
    const auto end_times = times_of(ends);
    if (!profiles_) return std::nullopt;
    return Seconds{static_cast<double>(
                       static_cast<int64_t>(std::ranges::max(end_times) - std::ranges::min(start_times))) *
                   1e-9};
  }

  const cl::CommandQueue& queue(QueueIndex queue_index) {
    while (queues_.size() <= queue_index) add_queue(0);
    return queues_[queue_index];
  }

 private:
  void add_queue(cl_command_queue_properties properties) {
    if (profiles_) properties |= CL_QUEUE_PROFILING_ENABLE;
    queues_.push_back(create<cl::CommandQueue>("clCreateCommandQueue", context_, device_, properties));
  }

  static cl::Event mark(const cl::CommandQueue& queue) {
    cl::Event marker;
    check(queue.enqueueMarkerWithWaitList(nullptr, &marker), "clEnqueueMarkerWithWaitList");
    return marker;
  }

  const cl::Sampler& sampler_for(const SamplerState& state) {
    cl::Sampler& sampler = samplers_[{state.normalized, state.addressing.code, state.filter.code}];
    if (sampler() == nullptr) {
      sampler = create<cl::Sampler>("clCreateSampler", context_, state.normalized, state.addressing.code,
                                    state.filter.code);
    }
    return sampler;
  }

  cl_int set_argument(cl::Kernel& kernel, cl_uint index, const Argument& argument) {
    if (argument.memory != nullptr) {
      const auto* image = image_in(*argument.memory);
      return image != nullptr ? kernel.setArg(index, *image) : kernel.setArg(index, handle(*argument.memory));
    }
    if (argument.sampler != nullptr) return kernel.setArg(index, sampler_for(*argument.sampler));
    if (argument.is_local) return kernel.setArg(index, argument.size, nullptr);
    return argument.bytes != nullptr ? kernel.setArg(index, argument.size, argument.bytes)
                                     : kernel.setArg(index, argument.size, &argument.scalar);
  }

  void throw_if_a_limit(cl_int code, const BuiltKernel& built, std::array<size_t, 3> global,
                        std::array<size_t, 3> local) const {
    // Asked only now: NVIDIA reports 256 for kernels that it launches with 1024.
    const size_t limit = built.kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
    const size_t items = local[0] * local[1] * local[2];
    if ((code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES) && limit > 0 && items > limit) {
      throw GroupTooLarge(items, limit);
    }
    const auto sides = device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    for (size_t i = 0; i < std::min<size_t>(sides.size(), 3); ++i) {
      if (local[i] > sides[i]) {
        throw Unsupported(fmt::format("needs work-groups with a side of {} in dimension {}; the limit is {}",
                                      local[i], i, sides[i]));
      }
      if (code == CL_INVALID_GLOBAL_WORK_SIZE && global[i] / local[i] > TooManyGroups::limit) {
        throw TooManyGroups(global[i] / local[i]);
      }
    }
  }

  cl::Program build(const KernelSource& source) const {
    auto program = create<cl::Program>("clCreateProgramWithSource", context_, source.text, false);
    if (const cl_int code = program.build({device_}, join(source.options, " ").c_str()); code != CL_SUCCESS) {
      const std::string log = trimmed(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
      if (source.opt_in_local_bytes > 0 && log.find("too much shared data") != std::string::npos)
        throw LocalMemoryRefused(source.opt_in_local_bytes, log);
      throw BuildFailure(fmt::format("clBuildProgram failed with {} for {}", error_name(code), source.file),
                         log);
    }
    return needs_sm_90a(source.text) ? rebuilt_for_sm_90a(program) : program;
  }

  /// NVIDIA's program binaries are PTX, as text.
  cl::Program rebuilt_for_sm_90a(const cl::Program& program) const {
    const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    const std::string ptx = ptx_for_sm_90a({binary.begin(), binary.end()});
    cl_int code = CL_SUCCESS;
    cl::Program rebuilt(context_, {device_}, {{ptx.begin(), ptx.end()}}, nullptr, &code);
    if (code == CL_SUCCESS) code = rebuilt.build({device_});
    if (code != CL_SUCCESS) {
      throw TargetRefused(
          fmt::format("the driver refuses PTX for sm_90a with {}", error_name(code)),
          rebuilt() != nullptr ? trimmed(rebuilt.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)) : "");
    }
    return rebuilt;
  }

  std::vector<cl::Event> mark_queues() const {
    std::vector<cl::Event> markers;
    for (const auto& each : queues_) {
      markers.push_back(mark(each));
      check(each.flush(), "clFlush");
    }
    return markers;
  }

  /// A marker that gives no time counts as 0, which the sampler will not believe.
  static std::vector<cl_ulong> times_of(const std::vector<cl::Event>& markers) {
    std::vector<cl_ulong> nanoseconds;
    for (const auto& marker : markers) {
      check(std::min(marker.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_SUCCESS),
            "a command in the queue");
      marker.getProfilingInfo(CL_PROFILING_COMMAND_END, &nanoseconds.emplace_back());
    }
    return nanoseconds;
  }

  DeviceInfo info_;
  cl::Device device_;
  cl::Context context_;
  bool profiles_;
  std::deque<cl::CommandQueue> queues_;
  std::map<std::string, cl::Program> programs_;
  std::map<std::array<uint32_t, 3>, cl::Sampler> samplers_;
};

}  // namespace

std::unique_ptr<Device> open_device(cl_device_id device, DeviceInfo info) {
  return std::make_unique<OpenClDevice>(device, std::move(info));
}

cl_command_queue queue_of(Device& device) { return dynamic_cast<OpenClDevice&>(device).queue(0)(); }

cl_context context_of(cl_command_queue queue) {
  return cl::CommandQueue(queue, true).getInfo<CL_QUEUE_CONTEXT>()();
}

cl_device_id device_of(cl_command_queue queue) {
  return cl::CommandQueue(queue, true).getInfo<CL_QUEUE_DEVICE>()();
}

cl_mem buffer_of(const Memory& memory) { return handle(memory)(); }

}  // namespace clgauge::opencl
