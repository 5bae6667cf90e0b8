#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "picture/npy.hpp"
#include "user/expression.hpp"
#include "user/manifest_fields.hpp"
#include "user/readers.hpp"
#include "user/record/recorded_tolerance.hpp"
#include "user/source_file.hpp"
#include "user/values.hpp"

namespace clgauge::user {
namespace fs = std::filesystem;

namespace {

ClName constant_in(const JsonIn& in, std::span<const ClName> names) {
  const auto text = get<std::string>(in);
  return at_place(in, [&] { return constant_named(names, text); });
}

VectorType type_in(const JsonIn& in) {
  const auto name = get<std::string>(in);
  return at_place(in, [&] { return type_named(name); });
}

/// Reads one size for each dimension, and returns their number.
size_t read_sizes(Names& names, const JsonIn& in, std::array<size_t, 3>& sizes, size_t least) {
  size_t count = 0;
  in.each_item([&](const JsonIn& item) {
    if (count == sizes.size()) in.reject("has more than three dimensions");
    sizes.at(count++) = names.size(item, least, most_work_items);
  });
  if (count == 0) in.reject("is empty");
  const double items = std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<double>{});
  if (least > 0 && items > most_work_items) in.reject("makes more than 2^48 work-items");
  return count;
}

NdRange range_in(Names& names, const JsonIn& root, bool may_be_uneven) {
  NdRange range;
  range.dimensions = read_sizes(names, root.at("global"), range.global, 1);
  const auto read_like_global = [&](const JsonIn& in, std::array<size_t, 3>& sizes, size_t least) {
    if (read_sizes(names, in, sizes, least) != range.dimensions)
      in.reject("must have as many dimensions as \"global\"");
  };
  if (const auto offset = root.find("offset")) read_like_global(*offset, range.offset, 0);
  if (const auto local = root.find("local")) {
    std::array<size_t, 3> sizes{1, 1, 1};
    read_like_global(*local, sizes, 1);
    for (size_t i = 0; i < sizes.size() && !may_be_uneven; ++i) {
      if (range.global.at(i) % sizes.at(i) == 0) continue;
      local->reject(
          fmt::format(R"(must divide "global": {} does not divide {})", sizes.at(i), range.global.at(i)));
    }
    range.local = sizes;
  }
  return range;
}

/// A value that is passed by copy, as C lays it out.
struct Laid {
  std::vector<std::byte> bytes;
  size_t alignment = 1;

  void align(size_t to) { bytes.resize((bytes.size() + to - 1) / to * to); }
};

bool is_literal(const std::string& text) {
  try {
    real_number(text);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Several vectors make an array, which only a struct can hold.
Laid numbers_in(Names& names, const JsonIn& in, bool is_field) {
  const auto name = get<std::string>(in.at("type"));
  const VectorType type = type_in(in.at("type"));
  const JsonIn value = in.at("value");
  std::vector<std::string> numbers;
  const auto add = [&](const JsonIn& item) {
    if (item.is_string() && !is_literal(get<std::string>(item))) {
      const double value = names.number(item);
      if (type.scalar.kind != 'f' && value != std::floor(value))
        item.reject(fmt::format("must be a whole number, and is {}", value));
      numbers.push_back(type.scalar.kind == 'f' ? fmt::format("{}", value) : fmt::format("{:.0f}", value));
      return;
    }
    const auto number = get<Value>(item);
    // A Value has no negative zero.
    const bool is_minus_zero = number == Value{0} && std::signbit(get<double>(item));
    if (number == Value{int64_t{1} << 53} ||
        (type.scalar.kind != 'f' && std::holds_alternative<double>(number))) {
      item.reject("must be a whole number. From 2^53 on, write it in quotes");
    }
    numbers.push_back(is_minus_zero ? "-0" : to_string(number));
  };
  value.is_array() ? value.each_item(add) : add(value);
  if (numbers.empty() || (is_field ? numbers.size() % type.lanes != 0 : numbers.size() != type.lanes)) {
    value.reject(fmt::format("must be {} for a {}", counted(type.lanes, "number"), name));
  }
  return {at_place(value,
                   [&] { return vectors_of(type, numbers.size() / type.lanes, numbers, Overflow::refused); }),
          type.bytes()};
}

Laid hex_in(const JsonIn& in) {
  const auto digits = get<std::string>(in);
  if (digits.size() % 2 != 0 || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    in.reject("must be two hexadecimal digits for each byte");
  }
  Laid laid;
  for (size_t i = 0; i < digits.size(); i += 2) {
    laid.bytes.push_back(static_cast<std::byte>(whole_number("0x" + digits.substr(i, 2))));
  }
  return laid;
}

Laid value_in(Names& names, const JsonIn& in, bool is_field) {
  Laid laid;
  if (const auto fields = in.find("struct")) {
    allow_only(in, {"name", "struct"});
    fields->each_item([&](const JsonIn& item) {
      const Laid field = value_in(names, item, true);
      laid.align(field.alignment);
      laid.alignment = std::max(laid.alignment, field.alignment);
      laid.bytes.insert(laid.bytes.end(), field.bytes.begin(), field.bytes.end());
    });
    laid.align(laid.alignment);
  } else if (const auto hex = in.find("hex")) {
    allow_only(in, {"name", "hex"});
    laid = hex_in(*hex);
  } else {
    allow_only(in, {"name", "type", "value"});
    laid = numbers_in(names, in, is_field);
  }
  if (laid.bytes.empty() || laid.bytes.size() > most_value_bytes) {
    in.reject(fmt::format("must have 1 to {} bytes", most_value_bytes));
  }
  return laid;
}

DeclaredTolerance tolerance_in(const JsonIn& in, Scalar type) {
  allow_only(in, {"ulp", "relative", "absolute"});
  const auto amount = [&](const char* key) {
    const auto member = in.find(key);
    const double value = member ? get<double>(*member) : 0;
    if (member && !(value >= 0 && value <= 1e300)) member->reject("must be 0 or more");
    return value;
  };
  const DeclaredTolerance declared{amount("relative"), amount("absolute"), amount("ulp")};
  if (in.find("ulp")) {
    if (declared.relative > 0 || declared.absolute > 0)
      in.reject(R"(takes "ulp", or else "relative" and "absolute")");
    if (type.kind != 'f') in.reject(R"(cannot count "ulp" in integers; give "absolute")");
  }
  return declared;
}

ImageShape image_in(Names& names, const JsonIn& in, size_t bytes) {
  allow_only(in, {"width", "height", "order", "type"});
  const ImageShape image{names.size(in.at("width"), 1, 1 << 20), names.size(in.at("height"), 1, 1 << 20),
                         constant_in(in.at("order"), channel_orders),
                         constant_in(in.at("type"), channel_types)};
  if (image.bytes() != bytes)
    in.reject(fmt::format("takes {} bytes, and its array has {}", image.bytes(), bytes));
  return image;
}

Generated random_in(Names& names, const JsonIn& in, Scalar type) {
  std::vector<double> ends;
  in.each_item([&](const JsonIn& item) { ends.push_back(names.number(item)); });
  if (ends.size() != 2 || !(ends[0] < ends[1])) in.reject("must be a lower and a higher number");
  const auto fits = [&](double end) {
    return visit(type, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) {
        return end == std::floor(end) && std::abs(end) <= 0x1p53 &&
               std::in_range<T>(static_cast<int64_t>(end));
      } else {
        return std::isfinite(static_cast<double>(static_cast<T>(end)));
      }
    });
  };
  if (!fits(ends[0]) || !fits(ends[1])) in.reject("must be numbers that the array's type can hold");
  return {type, ends[0], ends[1]};
}

class ArgumentReader {
 public:
  ArgumentReader(UserKernel& kernel, Names& axes, Names& all)
      : folder_(kernel.files.front().parent_path()), kernel_(&kernel), axes_(&axes), all_(&all) {}

  void read(const JsonIn& root, Test& test) {
    has_reference_ = root.find("reference").has_value();
    if (const auto recorded = root.find("recorded")) read_recorded(*recorded);
    const JsonIn arguments = root.at("arguments");
    arguments.each_item([&](const JsonIn& item) {
      if (test.parameters.size() == most_arguments) arguments.reject("are more than 256");
      test.parameters.push_back(parameter_in(item, test.parameters));
    });
    if (std::ranges::none_of(test.parameters, [](const Parameter& each) { return each.expect.has_value(); }))
      arguments.reject(R"(leave nothing to check: one needs an "expect")");
    settle_tolerances(test);
    if (const auto work = root.find("work")) read_work(*work);
  }

 private:
  fs::path file_in(const JsonIn& in) { return kernel_->files.emplace_back(folder_ / get<std::string>(in)); }

  void read_recorded(const JsonIn& in) {
    kernel_->is_recording = true;
    kernel_->note = fmt::format("the expected values are a recording, from {} with driver {}",
                                get<std::string>(in.at("device")), get<std::string>(in.at("driver")));
    from_first_recorder_ = !in.find("tool_version");
  }

  /// `as` is the argument's field of that name, if it has one.
  Data data_in(const JsonIn& in, const std::optional<JsonIn>& as) {
    const fs::path file = file_in(in);
    const NpyReader npy = at_place(in, [&] { return NpyReader(file); });
    Data data{npy.type(), npy.shape(),
              [npy](size_t offset, std::span<std::byte> to) { npy.read(offset, to); }};
    if (!as) return data;
    const VectorType type = type_in(*as);
    if (data.bytes() % type.bytes() != 0)
      as->reject(
          fmt::format("takes {} bytes for each element, and the array has {}", type.bytes(), data.bytes()));
    return {type.scalar, {data.bytes() / type.scalar.bytes}, data.read};
  }

  void read_work(const JsonIn& work) {
    allow_only(work, {"bytes", "flops"});
    const auto amount = [&](const char* key) {
      const auto member = work.find(key);
      const double value = member ? axes_->number(*member) : 0;
      if (member && !(value >= 1 && value <= 1e30)) member->reject("must be from 1 to 1e30");
      return value;
    };
    kernel_->bytes = amount("bytes");
    kernel_->flops = amount("flops");
    if (kernel_->bytes == 0 && kernel_->flops == 0) work.reject(R"(must have "bytes", "flops" or both)");
    kernel_->unit = kernel_->flops > 0 ? units::gigaflops : units::gigabytes;
    kernel_->work = kernel_->flops > 0 ? kernel_->flops : kernel_->bytes;
  }

  /// An array that no file holds.
  Data counted_in(const JsonIn& in, const Parameter& parameter) const {
    if (parameter.in && !in.find("count")) return {parameter.in->type, parameter.in->shape};
    const VectorType type = type_in(in.at("type"));
    const size_t count = axes_->size(in.at("count"), 1, NpyReader::most_bytes / type.bytes());
    return {type.scalar, {count * type.stored_lanes()}};
  }

  void read_memory(const JsonIn& in, Parameter& parameter, size_t index) {
    const auto expect = in.find("expect");
    const bool names_reference = expect && get<std::string>(*expect) == "reference";
    const bool from_reference = names_reference && has_reference_;
    // Otherwise it is a file's name.
    if (names_reference && !has_reference_ && !fs::exists(folder_ / "reference"))
      expect->reject(R"(needs a "reference" kernel)");
    std::vector<std::string> fields{"name",      "in",     "random",  "expect", "as",
                                    "tolerance", "padded", "scratch", "image"};
    if (from_reference || (!expect && !in.find("in")) || in.find("random"))
      fields.insert(fields.end(), {"type", "count"});
    allow_only(in, fields);
    parameter.kind = Parameter::Kind::memory;
    parameter.is_scratch = is_set(in, "scratch");
    if (const auto range = in.find("random")) {
      if (in.find("in") || in.find("image")) range->reject(R"(cannot stand beside "in" or "image")");
      const Data data = counted_in(in, parameter);
      parameter.bytes = data.bytes();
      parameter.random = random_in(*axes_, *range, data.type);
    } else if (const auto file = in.find("in")) {
      parameter.bytes = parameter.in.emplace(data_in(*file, in.find("as"))).bytes();
    } else if (!expect) {
      if (!parameter.is_scratch) in.reject(R"(needs "random", "expect" or "scratch")");
      parameter.bytes = counted_in(in, parameter).bytes();
    }
    if (expect) {
      Data data = from_reference ? counted_in(in, parameter) : data_in(*expect, in.find("as"));
      if (parameter.has_contents() && parameter.bytes != data.bytes()) {
        expect->reject(fmt::format(R"(has {} bytes, and "in" has {})", data.bytes(), parameter.bytes));
      }
      if (parameter.is_scratch) in.reject(R"(cannot have both "expect" and "scratch")");
      parameter.bytes = data.bytes();
      parameter.expect = expectation_in(in, std::move(data), parameter, index);
    } else if (const auto tolerance = in.find("tolerance")) {
      tolerance->reject(R"(needs an "expect" beside it)");
    }
    if (const auto image = in.find("image")) parameter.image = image_in(*axes_, *image, parameter.bytes);
  }

  Expectation expectation_in(const JsonIn& in, Data data, const Parameter& parameter, size_t index) {
    const auto as = in.find("as");
    const auto tolerance = in.find("tolerance");
    const DeclaredTolerance declared = tolerance ? tolerance_in(*tolerance, data.type) : DeclaredTolerance{};
    const bool is_known = as || in.find("image");
    const bool is_unset =
        from_first_recorder_ && tolerance ? is_first_default(declared, parameter, data) : as && !tolerance;
    if (kernel_->is_recording && is_unset && data.type.kind == 'f') unset_tolerances_[index] = is_known;
    const bool is_opaque =
        kernel_->is_recording && !is_known && !tolerance && data.type == scalar_of<uint8_t>;
    const auto vector = as ? as : in.find("type");
    const Tolerance rule =
        declared.of(data.type, is_set(in, "padded") || (vector && type_in(*vector).lanes == 3));
    return {std::move(data), rule, is_opaque};
  }

  /// Gives those outputs of a recording whose tolerance nobody has chosen the one that `record` would.
  void settle_tolerances(Test& test) const {
    if (unset_tolerances_.empty()) return;
    std::map<std::string, std::vector<std::byte>> contents;
    for (const Parameter& parameter : test.parameters) {
      contents[parameter.name] = parameter.in ? parameter.in->all() : std::vector<std::byte>{};
    }
    for (const auto& [index, is_known] : unset_tolerances_) {
      Parameter& parameter = test.parameters[index];
      if (!parameter.expect) continue;
      auto& [data, tolerance, is_opaque] = *parameter.expect;
      is_opaque = !is_known && !spells_floats(kernel_->source, test, index);
      const DeclaredTolerance declared =
          is_opaque ? DeclaredTolerance{}
                    : recorded_tolerance(data.type, tolerance.padded, contents[parameter.name], data.all(),
                                         {contents.begin(), contents.end()});
      tolerance = declared.of(data.type, tolerance.padded);
    }
  }

  Parameter parameter_in(const JsonIn& in, const std::vector<Parameter>& earlier) {
    Parameter parameter{.name = fmt::format("arg{}", earlier.size())};
    if (const auto name = in.find("name")) parameter.name = name_in(*name, "");
    const auto index_of = [&](const std::string& name) {
      return static_cast<size_t>(std::ranges::find(earlier, name, &Parameter::name) - earlier.begin());
    };
    if (index_of(parameter.name) < earlier.size()) in.reject("has the name of an earlier argument");

    if (in.find("in") || in.find("expect") || in.find("random") || in.find("count")) {
      read_memory(in, parameter, earlier.size());
    } else if (const auto bytes = in.find("scratch_bytes")) {
      allow_only(in, {"name", "scratch_bytes"});
      parameter.kind = Parameter::Kind::memory;
      parameter.is_scratch = true;
      parameter.bytes = all_->size(*bytes, 1, NpyReader::most_bytes);
    } else if (const auto local = in.find("local_bytes")) {
      allow_only(in, {"name", "local_bytes"});
      parameter.kind = Parameter::Kind::local;
      parameter.local_bytes = all_->size(*local, 1, 1 << 30);
    } else if (const auto other = in.find("same_as")) {
      allow_only(in, {"name", "same_as"});
      parameter.kind = Parameter::Kind::same_memory;
      parameter.same_as = index_of(get<std::string>(*other));
      if (parameter.same_as == earlier.size() || earlier[parameter.same_as].kind != Parameter::Kind::memory) {
        other->reject("must name an earlier buffer");
      }
    } else if (const auto sampler = in.find("sampler")) {
      allow_only(in, {"name", "sampler"});
      allow_only(*sampler, {"normalized", "addressing", "filter"});
      parameter.kind = Parameter::Kind::sampler;
      parameter.sampler = {is_set(*sampler, "normalized"),
                           constant_in(sampler->at("addressing"), addressing_modes),
                           constant_in(sampler->at("filter"), filter_modes)};
    } else {
      allow_only(in, {"name", "type", "value", "struct", "hex", "in", "random", "count", "expect",
                      "scratch_bytes", "local_bytes", "same_as", "sampler"});
      parameter.value = value_in(*all_, in, false).bytes;
    }
    return parameter;
  }

  fs::path folder_;
  UserKernel* kernel_;
  Names* axes_;
  Names* all_;
  bool has_reference_ = false;
  bool from_first_recorder_ = false;
  /// By the parameter's index: whether the manifest says that its elements are floats.
  std::map<size_t, bool> unset_tolerances_;
};

}  // namespace

UserKernel read_source(const fs::path& file, const JsonIn& root, const JsonIn& candidate) {
  UserKernel kernel{.name = name_in(root.at("name"), ".+-"), .files = {file}};
  const auto field = [&](const char* key) {
    return candidate.find(key) ? candidate.find(key) : root.find(key);
  };
  const fs::path source =
      kernel.files.emplace_back(file.parent_path() / get<std::string>(candidate.at("source")));
  kernel.is_cuda = lower_case(source.extension().string()) == ".cu";
  // The options and extensions at the top are OpenCL's.
  if (const auto options = kernel.is_cuda && root.find("candidates") ? candidate.find("build_options")
                                                                     : field("build_options"))
    options->read(kernel.build_options);
  if (const auto extensions = field("extensions"); extensions && !kernel.is_cuda)
    extensions->read(kernel.needs.extensions);
  at_place(candidate.at("source"),
           [&] { take_source(kernel, read_text(source), source, file.parent_path()); });
  kernel.summary =
      fmt::format("The kernel {} of {}", name_in(candidate.at("kernel"), ""), kernel.source_name);
  root.optional("description", kernel.summary);
  if (kernel.is_cuda && (!candidate.find("local") || candidate.find("offset")))
    candidate.reject(R"(is CUDA C++, which needs a "local" and takes no "offset")");
  return kernel;
}

void read_arguments(UserKernel& kernel, const JsonIn& root, const JsonIn& candidate, Names& axes,
                    Names& all) {
  Test& test = kernel.tests.emplace_back();
  test.kernel = name_in(candidate.at("kernel"), "");
  ArgumentReader(kernel, axes, all).read(root, test);
  if (const auto caches = root.find("caches")) {
    kernel.wants_warm_caches = get<std::string>(*caches) == "warm";
    if (!kernel.wants_warm_caches && get<std::string>(*caches) != "cold")
      caches->reject(R"(must be "cold" or "warm")");
  }
}

void read_range(UserKernel& kernel, const JsonIn& candidate, Names& all) {
  kernel.tests.at(0).range =
      range_in(all, candidate, kernel.build_options.find("-cl-std=") != std::string::npos);
}

UserKernel read_manifest(const fs::path& file) {
  UserKernel kernel;
  const std::string text = read_text(file);
  JsonIn::parse(text, file.string(), [&](const JsonIn& root) {
    root.require_format(manifest_format, 1);
    allow_only(root, launch_fields({"format", "version", "arguments", "work", "recorded", "axes", "caches",
                                    "reference", "candidates"}));
    if (is_problem(root)) {
      kernel = read_problem(file, text, root);
      return;
    }
    Names none;
    kernel = read_source(file, root, root);
    read_arguments(kernel, root, root, none, none);
    read_range(kernel, root, none);
  });
  return kernel;
}

}  // namespace clgauge::user
