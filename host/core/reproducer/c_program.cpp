#include "core/reproducer/c_program.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "core/measure/dump.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clgauge {
namespace {

struct NamedMemory final : Memory {
  NamedMemory(std::string name, std::optional<ImageShape> image) : name(std::move(name)), image(image) {}
  std::string handle() const { return image ? name : name + ".memory"; }

  std::string name;
  std::optional<ImageShape> image;
};

struct NamedKernel final : Program {
  explicit NamedKernel(std::string name) : name(std::move(name)) {}
  std::string name;
};

const NamedMemory& named(const Memory& memory) { return dynamic_cast<const NamedMemory&>(memory); }

/// A literal of C, with a line for each of the text's. Two question marks could begin a trigraph.
std::string literal(std::string_view text) {
  std::string out = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\n') {
      out += i + 1 < text.size() ? "\\n\"\n    \"" : "\\n";
    } else if (byte == '"' || byte == '\\' || (byte == '?' && out.ends_with('?'))) {
      out += {'\\', text[i]};
    } else {
      out += byte >= ' ' && byte <= '~' ? std::string(1, text[i]) : fmt::format("\\{:03o}", byte);
    }
  }
  return out + '"';
}

std::string sizes(const std::array<size_t, 3>& all, size_t dimensions) {
  return fmt::format("(size_t[]){{{}}}", fmt::join(std::span{all}.first(dimensions), ", "));
}

std::string setting_of(const std::string& kernel, size_t index, const Argument& argument) {
  if (argument.memory != nullptr) {
    return fmt::format("set_memory({}, {}, {})", kernel, index, named(*argument.memory).handle());
  }
  if (const SamplerState* sampler = argument.sampler) {
    return fmt::format("set_sampler({}, {}, {:d}, CL_ADDRESS_{}, CL_FILTER_{})", kernel, index,
                       sampler->normalized, sampler->addressing.name, sampler->filter.name);
  }
  std::string value = "NULL";
  if (!argument.is_local) {
    const void* first =
        argument.bytes != nullptr ? static_cast<const void*>(argument.bytes) : &argument.scalar;
    const std::span bytes{static_cast<const uint8_t*>(first), argument.size};
    value = fmt::format("(uint8_t[]){{{:#04x}}}", fmt::join(bytes, ", "));
  }
  return fmt::format("set_bytes({}, {}, {}, {})", kernel, index, argument.size, value);
}

int exponent_bits(Scalar type) {
  if (type.kind == 'f') return type.bytes == 8 ? 11 : type.bytes == 4 ? 8 : 5;
  return type.kind == 'b' ? 8 : type.kind == '4' ? 4 : type.kind == '5' ? 5 : 0;
}

}  // namespace

/// The number keeps it apart from C's keywords and from the names of data/reproducer.c.
std::string CProgram::variable(const std::string& name) {
  return fmt::format("{}{}_{}", name.empty() || name[0] <= '9' ? "v" : "", name, ++variables_);
}

void CProgram::add(Array& array) {
  const ArraySpec& spec = array.spec();
  if (spec.place != Place::device && spec.place != Place::image) refuse();
  auto buffer = std::make_unique<NamedMemory>(variable(spec.name), std::nullopt);
  const size_t guard = array.guard_bytes();
  set_up_ +=
      fmt::format("  const struct Buffer {} = make_buffer({}, {});\n", buffer->name, spec.bytes(), guard);
  if (!array.is_input() || guard > 0)
    loop_ += fmt::format("    fill({0}.whole, poison, whole_bytes({0}));\n", buffer->name);
  if (spec.has_contents() && spec.bytes() > 0)
    loop_ += fmt::format("    load({}, {});\n", buffer->name, literal(contents_file(spec)));
  if (spec.place == Place::device) return array.stand_in(std::move(buffer));
  auto image = allocate_image(spec.image());
  copy(0, *image, *buffer, spec.bytes());
  array.stand_in(std::move(image));
}

void CProgram::verify(const Array& output, const Tolerance& tolerance, const std::string& file, size_t period,
                      bool partial) {
  const ArraySpec& spec = output.spec();
  const std::string update = tolerance.before == nullptr
                                 ? ""
                                 : fmt::format(
                                       ",\n        .before_file = {}, .typical_update = {:#}, .update_share "
                                       "= {:#}, .rounding_ulps = {}",
                                       literal(contents_file(spec)), tolerance.typical_update,
                                       std::max(tolerance.limit, least_share_of_update), rounding_ulps);
  loop_ += fmt::format(
      "    verify({}, (struct Check){{\n"
      "        .name = {}, .expected_file = {}, .period = {},\n"
      "        .element_bytes = {}, .is_signed = {:d}, .exponent_bits = {},\n"
      "        .limit = {:#}, .ulp_floor = {:#}, .relative_floor = {:#},\n"
      "        .inexact_share = {}, .equal_specials = {:d}, .padded = {:d}, .partial = {:d}{}}});\n",
      named(output.memory()).name, literal(spec.name), literal(file), period, spec.type.bytes,
      spec.type.kind == 'i', exponent_bits(spec.type), std::min(tolerance.limit, 1e308), tolerance.ulp_floor,
      tolerance.relative_floor, tolerance.inexact_share, tolerance.equal_specials, tolerance.padded, partial,
      update);
}

void CProgram::verify_intact(const Array& array) {
  const ArraySpec& spec = array.spec();
  if (spec.is_constant())
    return verify(array, {.equal_specials = true}, contents_file(spec), spec.shape.count(), false);
  loop_ += fmt::format("    free(read_guarded({}, {}));\n", named(array.memory()).name, literal(spec.name));
}

std::unique_ptr<Memory> CProgram::allocate_image(const ImageShape& shape) {
  auto image = std::make_unique<NamedMemory>(variable("image"), shape);
  set_up_ += fmt::format("  cl_mem {} = make_image({}, {}, CL_{}, CL_{}, CL_MEM_READ_{});\n", image->name,
                         shape.width, shape.height, shape.order.name, shape.type.name,
                         shape.is_written ? "WRITE" : "ONLY");
  return image;
}

std::unique_ptr<Program> CProgram::compile(const KernelSource& source) {
  if (source.has_specific_target())
    throw Unsupported("its kernel is built in two steps, for an architecture-specific target");
  if (!sources_.contains(source.text)) sources_[source.text] = variable("source");
  auto kernel = std::make_unique<NamedKernel>(variable("kernel"));
  set_up_ += fmt::format("  cl_kernel {} = build({}, {}, {});\n", kernel->name, sources_.at(source.text),
                         literal(join(source.options, " ")), literal(source.name));
  return kernel;
}

void CProgram::launch(QueueIndex, const Program& program, const NdRange& range,
                      std::span<const Argument> arguments) {
  const std::string& kernel = dynamic_cast<const NamedKernel&>(program).name;
  for (size_t i = 0; i < arguments.size(); ++i) loop_ += "    " + setting_of(kernel, i, arguments[i]) + ";\n";
  const size_t dimensions = range.dimensions;
  loop_ +=
      fmt::format("    launch({}, {}, {}, {}, {});\n", kernel, dimensions,
                  range.offset == std::array<size_t, 3>{} ? "NULL" : sizes(range.offset, dimensions),
                  sizes(range.global, dimensions), range.local ? sizes(*range.local, dimensions) : "NULL");
}

void CProgram::copy(QueueIndex, const Memory& to, const Memory& from, size_t bytes) {
  const bool to_image = named(to).image.has_value();
  const NamedMemory& image = named(to_image ? to : from);
  loop_ +=
      image.image
          ? fmt::format("    copy_image({}, {}, {}, {}, {:d});\n", image.name,
                        named(to_image ? from : to).name, image.image->width, image.image->height, to_image)
          : fmt::format("    copy({}, {}, {});\n", named(to).handle(), named(from).handle(), bytes);
}

void CProgram::fill(QueueIndex, const Memory& to, uint32_t pattern, size_t bytes) {
  loop_ += fmt::format("    fill({}, {:#x}, {});\n", named(to).handle(), pattern, bytes);
}

std::string CProgram::text(const std::string& title, const std::string& other_folder) const {
  std::string out = fmt::format(
      "// Repeats {}.\n//\n"
      "//     cc repro.c -lOpenCL && ./a.out [PART OF A DEVICE'S NAME]\n//\n"
      "// It exits with 1 at the first wrong element or failed call, with 2 if it cannot begin, and else "
      "with 0.\n"
      "// The kernels and main are at the end.\n\n{}\n",
      printable(title), os::read_file(paths::data() / "reproducer.c", 1));
  for (const auto& [source, name] : sources_)
    out += fmt::format("const char {}[] =\n    {};\n\n", name, literal(source));
  return out + fmt::format(
                   "int main(int argc, char** argv) {{\n  other_folder = {};\n"
                   "  open_device(argc > 1 ? argv[1] : {}, argc > 1);\n{}  do {{\n{}  }} while (again());\n  "
                   "return 0;\n}}\n",
                   literal(other_folder), literal(info_.name), set_up_, loop_);
}

}  // namespace clgauge
