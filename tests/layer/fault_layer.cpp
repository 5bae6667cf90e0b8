// An OpenCL layer that makes a working driver misbehave in one way.
//
// FAULT         the name of the fault, as the calls of `strikes` and `is` below have it
// FAULT_KERNEL  if not empty, only launches and builds of this kernel are struck
// FAULT_MARK    a file that grows by a byte each time that the fault strikes
// FAULT_ONCE    if set, the fault strikes only while that file does not exist
// FAULT_AFTER   launches that go well before the fault begins
// FAULT_SEED    of the fault that skips commands at random
// FAULT_REVERSED  if set, devices are listed in reverse order
// FAULT_DEVICE  if set, the fault strikes only in a process that has opened the device of this index
// FAULT_PACE    if set, devices are small and of steady speed: a timed launch takes this many milliseconds,
// and
//               one of the memory test takes 10
// FAULT_NVML    if set, devices have what makes clgauge ask NVML about them; a UUID begins with 1 + the index
// FAULT_TEXT    what the fault `miscompiles` puts before a kernel's source
// FAULT_PAIR    `25` strikes the copies from device 2 to device 5
// FAULT_SPEED   the percentage of that speed that is left by the fault `slower`

#include <CL/cl_layer.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace {

const cl_icd_dispatch* real = nullptr;
cl_icd_dispatch faulty{};
std::map<cl_kernel, cl_mem> first_arguments;
std::vector<cl_device_id> true_order;
int launches = 0;
/// The arguments that are buffers, and the buffers that hold inputs.
std::map<cl_kernel, std::map<cl_uint, cl_mem>> buffer_arguments;
std::set<cl_mem> buffers;
std::set<cl_mem> uploaded;
/// Commands are timed from a marker that is flushed, until the host asks for an event's time.
bool after_marker = false;
bool timing = false;
size_t commands_in_batch = 0;
size_t timed_commands = 0;
/// When the paced batch that is being timed is to end.
std::chrono::steady_clock::time_point batch_end;
std::string opened_device;
/// In a context of several devices: the queue that last wrote each buffer.
bool has_peers = false;
std::map<cl_mem, cl_command_queue> writers;
/// A job makes one for each of its outputs.
int sub_buffers = 0;
/// The buffers of the memory test, in order.
std::vector<cl_mem> tested_buffers;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is(const char* fault) { return variable("FAULT") == fault; }

bool is_paced() { return !variable("FAULT_PACE").empty(); }

bool has_struck() { return std::filesystem::exists(variable("FAULT_MARK")); }

bool strikes(const char* fault) {
  if (!is(fault) || (!variable("FAULT_ONCE").empty() && has_struck())) return false;
  if (!variable("FAULT_DEVICE").empty() && variable("FAULT_DEVICE") != opened_device) return false;
  if (launches < std::stoi("0" + variable("FAULT_AFTER"))) return false;
  std::ofstream(variable("FAULT_MARK"), std::ios::app) << 'x';
  return true;
}

/// Counts a launch or a copy, and says whether to drop it. Those that are not timed all run.
bool skips_timed_command() {
  static std::mt19937 random(std::stoi("0" + variable("FAULT_SEED")));
  after_marker = false;
  if (!timing) return false;
  const bool is_first = commands_in_batch++ == 0;
  return (++timed_commands % 2 == 0 && strikes("skips_every_second")) ||
         (!is_first && strikes("skips_all_but_first")) || (random() % 10 == 0 && strikes("skips_a_tenth"));
}

/// The period is a prime, so each command of a launch has its turn: the lowest bit of an intermediate result
/// may be lost before the output.
bool flips_a_bit() { return timing && timed_commands % 53 == 25 && strikes("flips_a_bit"); }

/// The lowest bit of the first element, which in floating point is well within any tolerance.
void flip_bit(cl_command_queue queue, cl_mem buffer) {
  cl_uchar byte = 0;
  real->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr);
  byte ^= 1;
  real->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr);
}

/// What a library that waits for a dropped command is given.
cl_int pretend(cl_command_queue queue, cl_event* event) {
  return event == nullptr ? CL_SUCCESS : real->clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

/// PoCL swallows a raised SIGSEGV, so the crash is a real one. A hang leaves a child too, as a driver's
/// helper.
void crash_or_hang(const std::string& where) {
  if (strikes(("crash_" + where).c_str())) {
    std::fputs("the driver's last words\n", stderr);
    volatile int* volatile nowhere = nullptr;
    *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
  }
  if (strikes(("hang_" + where).c_str())) {
    if (fork() < 0) std::abort();
    for (;;) pause();
  }
}

template <class T>
cl_int answer(const T& value, void* to, size_t* size) {
  if (to != nullptr) std::memcpy(to, &value, sizeof value);
  if (size != nullptr) *size = sizeof value;
  return CL_SUCCESS;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  crash_or_hang("listing");
  if (is("no_device")) return CL_DEVICE_NOT_FOUND;
  const cl_int code = real->clGetDeviceIDs(platform, type, capacity, devices, count);
  if (devices != nullptr) {
    true_order.assign(devices, devices + capacity);
    if (!variable("FAULT_REVERSED").empty()) std::reverse(devices, devices + capacity);
  }
  return code;
}

ptrdiff_t index_of(cl_device_id device) { return std::ranges::find(true_order, device) - true_order.begin(); }

/// An architecture of which clgauge knows no limits.
bool answers_as_nvidia(cl_device_id device, cl_device_info name, void* value, size_t* size) {
  if (variable("FAULT_NVML").empty()) return false;
  constexpr cl_device_info compute_capability_major = 0x4000;
  constexpr cl_device_info pci_bus_info = 0x410F;
  if (name == pci_bus_info)
    return answer(std::array<cl_uint, 4>{0, static_cast<cl_uint>(0x10 + index_of(device))}, value, size) ==
           CL_SUCCESS;
  if (name == CL_DEVICE_EXTENSIONS)
    return answer("cl_khr_device_uuid cl_khr_pci_bus_info cl_nv_device_attribute_query", value, size) ==
           CL_SUCCESS;
  if (name == compute_capability_major) return answer(cl_uint{1}, value, size) == CL_SUCCESS;
  if (name == CL_DEVICE_MAX_CLOCK_FREQUENCY) return answer(cl_uint{1980}, value, size) == CL_SUCCESS;
  if (name == CL_DEVICE_UUID_KHR)
    return answer(std::array<cl_uchar, 16>{static_cast<cl_uchar>(1 + index_of(device))}, value, size) ==
           CL_SUCCESS;
  return false;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  if (answers_as_nvidia(device, name, value, size)) return CL_SUCCESS;
  if (name == CL_DEVICE_EXTENSIONS && is("no_fp64")) return answer("cl_khr_icd", value, size);
  if (name == CL_DEVICE_EXTENSIONS && is("twins")) {
    return answer("cl_khr_fp64 cl_khr_device_uuid", value, size);
  }
  if (name == CL_DEVICE_UUID_KHR && is("twins")) {
    return answer(std::array<cl_uchar, 16>{static_cast<cl_uchar>(device == true_order.at(0) ? 0xAA : 0xBB)},
                  value, size);
  }
  if (name == CL_DEVICE_NAME && is("odd_name")) {
    return answer("</testsuite><b>|=1+1,\"x\" `y` \x1b[31m\n\xff", value, size);
  }
  // A device of known make, which at 1 MHz could not be as fast as it is.
  if (name == CL_DEVICE_NAME && is("slow_clock")) return answer("Intel(R) Iris(R) Xe Graphics", value, size);
  if (name == CL_DEVICE_MAX_CLOCK_FREQUENCY && is("slow_clock")) return answer(cl_uint{1}, value, size);
  if (name == CL_DEVICE_TYPE && is("gpu")) return answer(cl_device_type{CL_DEVICE_TYPE_GPU}, value, size);
  if (name == CL_DRIVER_VERSION && is("new_driver")) return answer("999.1", value, size);
  if (name == CL_DEVICE_IMAGE_SUPPORT && is("no_images")) return answer(cl_bool{CL_FALSE}, value, size);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && is("small_allocations")) {
    return answer(cl_ulong{1 << 20}, value, size);
  }
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && is("small_local_memory")) {
    return answer(cl_ulong{2048}, value, size);
  }
  const std::map<cl_device_info, cl_ulong> small{{CL_DEVICE_GLOBAL_MEM_SIZE, 32 << 20},
                                                 {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 4 << 20}};
  if (small.contains(name) && is_paced()) return answer(small.at(name), value, size);
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS && is_paced()) return answer(cl_uint{2}, value, size);
  return real->clGetDeviceInfo(device, name, capacity, value, size);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* code) {
  if (is("falls_off_the_bus") && has_struck()) {
    *code = CL_DEVICE_NOT_AVAILABLE;
    return nullptr;
  }
  has_peers = count > 1;
  if (has_peers && is("no_shared_context")) {
    *code = CL_INVALID_DEVICE;
    return nullptr;
  }
  opened_device = has_peers ? "peers" : std::to_string(index_of(devices[0]));
  return real->clCreateContext(properties, count, devices, notify, data, code);
}

cl_program create_program(cl_context context, cl_uint, const char** texts, const size_t*, cl_int* code) {
  std::string text = texts[0];
  if (text.find(variable("FAULT_KERNEL")) != std::string::npos) {
    crash_or_hang("building");
    if (strikes("build_fails")) text += "\n#error the compiler has a bad day\n";
    if (strikes("miscompiles")) text = variable("FAULT_TEXT") + "\n" + text;
  }
  const char* whole = text.c_str();
  return real->clCreateProgramWithSource(context, 1, &whole, nullptr, code);
}

cl_mem note_buffer(cl_mem buffer, bool has_contents) {
  buffers.insert(buffer);
  uploaded.erase(buffer);
  if (has_contents) uploaded.insert(buffer);
  return buffer;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return note_buffer(real->clCreateBuffer(context, flags, size, host, code), host != nullptr);
}

cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* code) {
  ++sub_buffers;
  return note_buffer(real->clCreateSubBuffer(whole, flags, type, region, code), false);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == 0 && size == sizeof(cl_mem)) first_arguments[kernel] = *static_cast<const cl_mem*>(value);
  buffer_arguments[kernel].erase(index);
  if (size == sizeof(cl_mem) && value != nullptr && buffers.contains(*static_cast<const cl_mem*>(value))) {
    buffer_arguments[kernel][index] = *static_cast<const cl_mem*>(value);
  }
  return real->clSetKernelArg(kernel, index, size, value);
}

constexpr size_t odd_group_limit = 12;

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                      void* value, size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE && is("small_groups")) return answer(odd_group_limit, value, size);
  return real->clGetKernelWorkGroupInfo(kernel, device, name, capacity, value, size);
}

template <class T>
T memory_fact(cl_mem buffer, cl_mem_info name) {
  std::array<T, 1> fact{};
  real->clGetMemObjectInfo(buffer, name, sizeof fact, static_cast<void*>(fact.data()), nullptr);
  return fact[0];
}

void scribble(cl_command_queue queue, cl_mem buffer, size_t offset) {
  static const cl_uint word = 12345;
  real->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, sizeof word, &word, 0, nullptr, nullptr);
}

std::string name_of(cl_kernel kernel) {
  std::array<char, 256> name{};
  real->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return name.data();
}

bool is_struck_kernel(cl_kernel kernel) {
  return variable("FAULT_KERNEL").empty() || variable("FAULT_KERNEL") == name_of(kernel);
}

void pace(cl_kernel kernel) {
  if (!timing || !is_paced()) return;
  const int milliseconds = name_of(kernel).ends_with("_pattern") ? 10 : std::stoi(variable("FAULT_PACE"));
  const int percent =
      is_struck_kernel(kernel) && strikes("slower") ? std::stoi(variable("FAULT_SPEED")) : 100;
  batch_end += std::chrono::microseconds{1000 * milliseconds * 100 / percent};
}

/// Which of the memory test's buffers the kernel is about to write; -1 for any other launch.
ptrdiff_t tested_buffer_of(cl_kernel kernel) {
  cl_mem buffer = first_arguments[kernel];
  if (name_of(kernel) != "write_pattern" || memory_fact<size_t>(buffer, CL_MEM_SIZE) < 1 << 20) return -1;
  if (std::ranges::count(tested_buffers, buffer) == 0) tested_buffers.push_back(buffer);
  return std::ranges::find(tested_buffers, buffer) - tested_buffers.begin();
}

/// After a write to the second buffer: its bit 21 at 0x12340 stays 1, or its word at 0x40 is also that at
/// 0x8040 of the first.
void damage_memory(cl_command_queue queue) {
  if (strikes("stuck_bit")) {
    cl_uint word = 0;
    real->clEnqueueReadBuffer(queue, tested_buffers[1], CL_TRUE, 0x12340, 4, &word, 0, nullptr, nullptr);
    word |= 1 << 21;
    real->clEnqueueWriteBuffer(queue, tested_buffers[1], CL_TRUE, 0x12340, 4, &word, 0, nullptr, nullptr);
  }
  if (strikes("aliased_words")) {
    real->clEnqueueCopyBuffer(queue, tested_buffers[1], tested_buffers[0], 0x40, 0x8040, 4, 0, nullptr,
                              nullptr);
  }
}

bool is_the_thousandth() {
  static int timed_launches = 0;
  return timing && ++timed_launches % 1000 == 0 && strikes("one_in_a_thousand");
}

ptrdiff_t device_of(cl_command_queue queue) {
  std::array<cl_device_id, 1> device{};
  real->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, static_cast<void*>(device.data()),
                              nullptr);
  return index_of(device[0]);
}

bool is_second_twin(cl_command_queue queue) { return is("twins") && device_of(queue) != 0; }

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
              cl_event* event) {
  const auto pass_on = [&] {
    ++launches;
    return real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list,
                                        event);
  };
  pace(kernel);
  if (!is_struck_kernel(kernel)) return pass_on();
  crash_or_hang("running");
  if (sub_buffers > 1) crash_or_hang("in_second_job");
  if (skips_timed_command()) return pretend(queue, event);
  if (strikes("runs_nothing") || strikes("goes_deaf") || is_second_twin(queue)) return CL_SUCCESS;
  if (strikes("launch_fails") || strikes("falls_off_the_bus")) return CL_OUT_OF_RESOURCES;
  if (is("small_groups") && local[0] * local[1] > odd_group_limit) return CL_INVALID_WORK_GROUP_SIZE;
  if (is("chatty")) std::puts(R"({"stage": "", "outcome": {"status": "wrong"}})");
  // The delay dwarfs the noise of any machine, so the verdict on it is certain.
  if (is("slow")) usleep(20'000);

  const ptrdiff_t tested_buffer = tested_buffer_of(kernel);
  if (tested_buffer > 0 && strikes("runs_out_of_memory")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;

  const cl_int code = pass_on();
  if (tested_buffer == 1) damage_memory(queue);
  const auto& arguments = buffer_arguments[kernel];
  const auto written =
      std::ranges::find_if(arguments, [](const auto& one) { return !uploaded.contains(one.second); });
  if (written != arguments.end() && flips_a_bit()) flip_bit(queue, written->second);
  cl_mem output = first_arguments[kernel];
  if (is_the_thousandth()) flip_bit(queue, output);
  if (strikes("wrong_element")) scribble(queue, output, 5 * sizeof(cl_uint));
  if (strikes("overrun")) {
    scribble(queue, memory_fact<cl_mem>(output, CL_MEM_ASSOCIATED_MEMOBJECT),
             memory_fact<size_t>(output, CL_MEM_OFFSET) + memory_fact<size_t>(output, CL_MEM_SIZE));
  }
  return code;
}

cl_int fill(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset,
            size_t size, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (strikes("goes_deaf")) return CL_SUCCESS;
  return real->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, waits, wait_list,
                                   event);
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                    const void* from, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const cl_uchar zero = 0;
  if (is("zero_pages")) {
    return real->clEnqueueFillBuffer(queue, buffer, &zero, 1, offset, size, waits, wait_list, event);
  }
  uploaded.insert(buffer);
  writers[buffer] = queue;
  if (skips_timed_command()) return pretend(queue, event);
  const cl_int code =
      real->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, waits, wait_list, event);
  if (flips_a_bit()) flip_bit(queue, buffer);
  return code;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                   void* to, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (skips_timed_command()) return pretend(queue, event);
  const bool flips = flips_a_bit();
  const cl_int code = real->clEnqueueReadBuffer(queue, buffer, flips ? CL_TRUE : blocking, offset, size, to,
                                                waits, wait_list, event);
  if (flips) *static_cast<cl_uchar*>(to) ^= 1;
  return code;
}

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                   size_t size, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const bool is_struck_pair =
      has_peers && variable("FAULT_PAIR") ==
                       std::to_string(device_of(writers.at(from))) + std::to_string(device_of(queue));
  if (is_struck_pair) crash_or_hang("on_link");
  if (has_peers && is_paced()) usleep(is_struck_pair && is("slow_link") ? 100'000 : 3'000);
  if (skips_timed_command() || (is_struck_pair && is("dead_link"))) return pretend(queue, event);
  const cl_int code =
      real->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, waits, wait_list, event);
  if (flips_a_bit() || (is_struck_pair && is("noisy_link"))) flip_bit(queue, to);
  return code;
}

cl_int mark(cl_command_queue queue, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (timing && is_paced()) {
    real->clFlush(queue);
    std::this_thread::sleep_until(batch_end);
  }
  after_marker = true;
  return real->clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  after_marker = false;
  return real->clWaitForEvents(count, events);
}

cl_int flush(cl_command_queue queue) {
  if (after_marker && !timing) {
    timing = true;
    commands_in_batch = 0;
    batch_end = std::chrono::steady_clock::now();
  }
  return real->clFlush(queue);
}

cl_int get_event_time(cl_event event, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  static cl_ulong calls = 0;
  timing = false;
  if (is("times_missing")) return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_int code = real->clGetEventProfilingInfo(event, name, capacity, value, size);
  cl_ulong& time = *static_cast<cl_ulong*>(value);
  if (is("times_zero")) time = 0;
  if (is("times_constant")) time = 1000 * ++calls;
  if (is("times_short")) time /= 2;
  if (is("times_a_little_short")) time = time / 100 * 91;
  if (is("times_long")) time *= 40;
  if (is("times_backwards")) time = ~time;
  return code;
}

}  // namespace

/// What a loader asks first of an ICD: the same library serves as a driver that is broken from the start.
extern "C" void* clGetExtensionFunctionAddress(const char*) {
  crash_or_hang("loading");
  return nullptr;
}

extern "C" cl_int clGetLayerInfo(cl_layer_info param_name, size_t, void* param_value,
                                 size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(cl_layer_api_version{CL_LAYER_API_VERSION_100}, param_value, param_value_size_ret);
}

extern "C" cl_int clInitLayer(cl_uint, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                              const cl_icd_dispatch** layer_dispatch_ret) {
  real = target_dispatch;
  faulty.clGetDeviceIDs = get_device_ids;
  faulty.clGetDeviceInfo = get_device_info;
  faulty.clCreateContext = create_context;
  faulty.clCreateProgramWithSource = create_program;
  faulty.clSetKernelArg = set_argument;
  faulty.clGetKernelWorkGroupInfo = get_group_info;
  faulty.clEnqueueNDRangeKernel = launch;
  faulty.clEnqueueFillBuffer = fill;
  faulty.clEnqueueWriteBuffer = write_buffer;
  faulty.clEnqueueReadBuffer = read_buffer;
  faulty.clEnqueueCopyBuffer = copy_buffer;
  faulty.clCreateBuffer = create_buffer;
  faulty.clCreateSubBuffer = create_sub_buffer;
  faulty.clEnqueueMarkerWithWaitList = mark;
  faulty.clWaitForEvents = wait_for_events;
  faulty.clFlush = flush;
  faulty.clGetEventProfilingInfo = get_event_time;
  *num_entries_ret = sizeof faulty / sizeof(void*);
  *layer_dispatch_ret = &faulty;
  std::atexit([] { crash_or_hang("exiting"); });
  return CL_SUCCESS;
}
