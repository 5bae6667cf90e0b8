#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/errors.hpp"
#include "cuda/api.hpp"
#include "cuda/compiler.hpp"
#include "cuda/libraries.hpp"
#include "cuda/native/launchers.hpp"
#include "device/host_memory.hpp"

namespace clgauge::cuda {

void check(CUresult code, std::string_view call) {
  if (code == CUDA_SUCCESS) return;
  const char* name = nullptr;
  DRIVER(cuGetErrorName)(code, &name);
  throw DriverError(
      fmt::format("{} failed with {} ({})", call, name != nullptr ? name : "error", static_cast<int>(code)));
}

int attribute_of(CUdevice device, CUdevice_attribute name) {
  int value = 0;
  check(DRIVER(cuDeviceGetAttribute)(&value, name, device), "cuDeviceGetAttribute");
  return value;
}

namespace {

/// Owns one of the driver's opaque pointers.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, CUresult (*)(Handle)>;

struct DeviceMemory final : Memory {
  using Free = std::function<CUresult(CUdeviceptr)>;
  explicit DeviceMemory(CUdeviceptr address, Free free = {}) : address(address), free(std::move(free)) {}
  ~DeviceMemory() override {
    if (free) free(address);
  }
  CUdeviceptr address;
  Free free;  ///< Empty in a view.
};

class PinnedMemory final : public Memory {
 public:
  PinnedMemory(size_t bytes, unsigned flags) {
    check(DRIVER(cuMemHostAlloc)(&address_, bytes, flags), "cuMemHostAlloc");
  }
  ~PinnedMemory() override { DRIVER(cuMemFreeHost)(address_); }
  std::byte* host() const override { return static_cast<std::byte*>(address_); }

 private:
  void* address_ = nullptr;
};

struct Function final : Program {
  std::string name;
  CUfunction handle = nullptr;
  const std::string* image = nullptr;
  size_t opt_in_bytes = 0;  ///< Of dynamic shared memory.

  std::string binary() const override { return *image; }
  KernelCode resources() const override {
    const auto attribute = [&](CUfunction_attribute which) {
      int value = 0;
      return DRIVER(cuFuncGetAttribute)(&value, which, handle) == CUDA_SUCCESS
                 ? std::optional<uint64_t>{value}
                 : std::nullopt;
    };
    return {.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
            .private_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
            .local_bytes = opt_in_bytes > 0 ? opt_in_bytes : attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
  }
};

struct Module {
  std::string symbol;  ///< Of the kernel that it was first compiled for.
  std::string image;
  Owned<CUmodule> handle{nullptr, nullptr};
};

/// The context that the runtime API and the libraries use too.
class PrimaryContext final : public Resource {
 public:
  explicit PrimaryContext(CUdevice device) : device_(device) {
    CUcontext context = nullptr;
    check(DRIVER(cuDevicePrimaryCtxRetain)(&context, device), "cuDevicePrimaryCtxRetain");
    check(DRIVER(cuCtxSetCurrent)(context), "cuCtxSetCurrent");
  }
  ~PrimaryContext() override { DRIVER(cuDevicePrimaryCtxRelease)(device_); }

  int attribute(CUdevice_attribute name) const { return attribute_of(device_, name); }

 private:
  CUdevice device_;
};

Owned<CUstream> make_stream() {
  CUstream stream = nullptr;
  check(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
  return {stream, DRIVER(cuStreamDestroy)};
}

Owned<CUevent> make_event(CUevent_flags flags = CU_EVENT_DEFAULT) {
  CUevent event = nullptr;
  check(DRIVER(cuEventCreate)(&event, flags), "cuEventCreate");
  return {event, DRIVER(cuEventDestroy)};
}

CUdeviceptr mapped_address(HostSpan span) {
  CUdeviceptr address = 0;
  check(DRIVER(cuMemHostGetDevicePointer)(&address, span.data, 0), "cuMemHostGetDevicePointer");
  return address;
}

class CudaDevice final : public Device {
 public:
  CudaDevice(CUdevice device, DeviceInfo info) : info_(std::move(info)), context_(device) { stream(0); }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Memory> allocate(size_t bytes, Place place) override {
    if (place == Place::pageable) return std::make_unique<PageableMemory>(bytes);
    if (place != Place::device) {
      return std::make_unique<PinnedMemory>(bytes, place == Place::mapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0);
    }
    CUdeviceptr address = 0;
    check(DRIVER(cuMemAlloc)(&address, bytes), "cuMemAlloc");
    return std::make_unique<DeviceMemory>(address, DRIVER(cuMemFree));
  }

  /// The default pool maps memory for several arrays at once, and keeps none that is free past a wait. A
  /// small array is had faster without it.
  std::unique_ptr<Memory> allocate_briefly(size_t bytes, Place place) override {
    if (place != Place::device || bytes <= 1 << 20 || !has_pool_) return allocate(bytes, place);
    CUdeviceptr address = 0;
    check(DRIVER(cuMemAllocAsync)(&address, bytes, stream(0)), "cuMemAllocAsync");
    return std::make_unique<DeviceMemory>(
        address, [on = stream(0)](CUdeviceptr old) { return DRIVER(cuMemFreeAsync)(old, on); });
  }

  std::unique_ptr<Memory> view(const Memory& whole, size_t offset, size_t) override {
    return std::make_unique<DeviceMemory>(address_of(whole) + offset);
  }

  std::unique_ptr<Program> compile(const KernelSource& source) override {
    return compile_for_run(source, Store{});
  }

  // Even a hit in NVRTC's own cache takes 20 ms.
  std::unique_ptr<Program> compile_for_run(const KernelSource& source, const Store& store) override {
    const std::string key = source.key() + (source.is_cuda_cpp() ? source.name : "");
    if (!modules_.contains(key)) {
      const std::string kept = store.get(fmt::format("sm_{} {}", architecture(), key), [&] {
        const Binary binary = cuda::compile(source, architecture());
        return binary.symbol + "\n" + binary.image;
      });
      Module module{.symbol = kept.substr(0, kept.find('\n')), .image = kept.substr(kept.find('\n') + 1)};
      CUmodule handle = nullptr;
      check(DRIVER(cuModuleLoadData)(&handle, module.image.c_str()), "cuModuleLoadData");
      module.handle = {handle, DRIVER(cuModuleUnload)};
      modules_.emplace(key, std::move(module));
    }
    const Module& module = modules_.at(key);
    auto function = std::make_unique<Function>();
    function->name = source.name;
    function->image = &module.image;
    const CUresult found = DRIVER(cuModuleGetFunction)(
        &function->handle, module.handle.get(), (source.is_cuda_cpp() ? module.symbol : source.name).c_str());
    if (found == CUDA_ERROR_NOT_FOUND) {
      throw BuildFailure(source.file + " has no kernel '" + source.name + "'", "");
    }
    check(found, "cuModuleGetFunction");
    function->opt_in_bytes = source.opt_in_local_bytes;
    if (function->opt_in_bytes > 0 &&
        DRIVER(cuFuncSetAttribute)(function->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   static_cast<int>(function->opt_in_bytes)) != CUDA_SUCCESS) {
      throw LocalMemoryRefused(function->opt_in_bytes);
    }
    return function;
  }

  void launch(QueueIndex queue_index, const Program& program, const NdRange& range,
              std::span<const Argument> arguments) override {
    const auto& function = dynamic_cast<const Function&>(program);
    std::vector<uint64_t> values;
    std::vector<void*> pointers;
    values.reserve(arguments.size());
    pointers.reserve(arguments.size());
    size_t shared_bytes = function.opt_in_bytes;
    for (const Argument& argument : arguments) {
      if (argument.is_local) {
        shared_bytes += argument.size;
      } else if (argument.bytes != nullptr) {
        pointers.push_back(const_cast<std::byte*>(argument.bytes));
      } else {
        pointers.push_back(&values.emplace_back(argument.memory != nullptr ? address_of(*argument.memory)
                                                                           : argument.scalar));
      }
    }
    const auto [x, y, z] = range.group_size();
    const CUresult code =
        DRIVER(cuLaunchKernel)(function.handle, range.groups(0), range.groups(1), range.groups(2), x, y, z,
                               shared_bytes, stream(queue_index), pointers.data(), nullptr);
    if (code == CUDA_SUCCESS) return;
    int limit = 0;
    DRIVER(cuFuncGetAttribute)(&limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function.handle);
    if (limit > 0 && x * y * z > static_cast<size_t>(limit)) throw GroupTooLarge(x * y * z, limit);
    check(code, "cuLaunchKernel of '" + function.name + "'");
  }

  void upload(QueueIndex queue_index, const Memory& to, size_t offset, HostSpan from) override {
    if (from.place == Place::mapped) {
      return launch_copy(stream(queue_index), address_of(to) + offset, mapped_address(from), from.bytes);
    }
    check(DRIVER(cuMemcpyHtoDAsync)(address_of(to) + offset, from.data, from.bytes, stream(queue_index)),
          "cuMemcpyHtoDAsync");
  }

  void download(QueueIndex queue_index, HostSpan to, const Memory& from, size_t offset) override {
    if (to.place == Place::mapped) {
      return launch_copy(stream(queue_index), mapped_address(to), address_of(from) + offset, to.bytes);
    }
    check(DRIVER(cuMemcpyDtoHAsync)(to.data, address_of(from) + offset, to.bytes, stream(queue_index)),
          "cuMemcpyDtoHAsync");
  }

  void copy(QueueIndex queue_index, const Memory& to, const Memory& from, size_t bytes) override {
    check(DRIVER(cuMemcpyDtoDAsync)(address_of(to), address_of(from), bytes, stream(queue_index)),
          "cuMemcpyDtoDAsync");
  }

  void fill(QueueIndex queue_index, const Memory& to, uint32_t pattern, size_t bytes) override {
    check(DRIVER(cuMemsetD32Async)(address_of(to), pattern, bytes / sizeof pattern, stream(queue_index)),
          "cuMemsetD32Async");
  }

  void wait(QueueIndex queue_index) override {
    check(DRIVER(cuStreamSynchronize)(stream(queue_index)), "cuStreamSynchronize");
  }
  void wait_by_event(QueueIndex queue_index) override {
    check(DRIVER(cuEventSynchronize)(mark(queue_index)), "cuEventSynchronize");
  }
  void call_back(QueueIndex queue_index, std::function<void()>& function) override {
    const auto call = [](void* data) { (*static_cast<std::function<void()>*>(data))(); };
    check(DRIVER(cuLaunchHostFunc)(stream(queue_index), call, &function), "cuLaunchHostFunc");
    // Under Windows the driver holds commands back until it is asked about them.
    if (const CUresult code = DRIVER(cuStreamQuery)(stream(queue_index)); code != CUDA_ERROR_NOT_READY)
      check(code, "cuStreamQuery");
  }
  void depend(QueueIndex waiting, QueueIndex awaited) override {
    check(DRIVER(cuStreamWaitEvent)(stream(waiting), mark(awaited), 0), "cuStreamWaitEvent");
  }
  void close_extra_queues() override { streams_.erase(streams_.begin() + 1, streams_.end()); }
  void finish() override { check(DRIVER(cuCtxSynchronize)(), "cuCtxSynchronize"); }

  std::optional<Seconds> time(const std::function<void()>& enqueue) override {
    // Every queue is idle, so one marker comes before the commands of all.
    check(DRIVER(cuEventRecord)(start_.get(), stream(0)), "cuEventRecord");
    enqueue();
    for (const auto& [stream, end] : streams_)
      check(DRIVER(cuEventRecord)(end.get(), stream.get()), "cuEventRecord");
    finish();
    float longest_ms = 0;
    for (const auto& each : streams_) {
      float milliseconds = 0;
      check(DRIVER(cuEventElapsedTime)(&milliseconds, start_.get(), each.end.get()), "cuEventElapsedTime");
      longest_ms = std::max(longest_ms, milliseconds);
    }
    return Seconds{longest_ms * 1e-3};
  }

  int architecture() const {
    return 10 * context_.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           context_.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  CUstream stream(QueueIndex queue_index) {
    while (streams_.size() <= queue_index) streams_.push_back({make_stream(), make_event()});
    return streams_[queue_index].stream.get();
  }

 private:
  struct Stream {
    Owned<CUstream> stream;
    Owned<CUevent> end;
  };

  CUevent mark(QueueIndex queue_index) {
    check(DRIVER(cuEventRecord)(marker_.get(), stream(queue_index)), "cuEventRecord");
    return marker_.get();
  }

  DeviceInfo info_;
  PrimaryContext context_;
  bool has_pool_ = context_.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0;
  Owned<CUevent> start_ = make_event();
  Owned<CUevent> marker_ = make_event(CU_EVENT_DISABLE_TIMING);
  std::deque<Stream> streams_;
  std::map<std::string, Module> modules_;
};

}  // namespace

std::unique_ptr<Device> open_device(CUdevice device, DeviceInfo info) {
  return std::make_unique<CudaDevice>(device, std::move(info));
}

CUstream stream_of(Device& device) {
  require_supported(architecture_of(device));
  return dynamic_cast<CudaDevice&>(device).stream(0);
}

int architecture_of(Device& device) { return dynamic_cast<CudaDevice&>(device).architecture(); }

CUdeviceptr address_of(const Memory& memory) { return dynamic_cast<const DeviceMemory&>(memory).address; }

}  // namespace clgauge::cuda
