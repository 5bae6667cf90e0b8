#include "core/axis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "os/machine.hpp"

namespace clgauge {
namespace {

constexpr size_t longest_series = 4096;

/// Other bytes would not survive in a results file.
bool is_utf8(std::string_view text) {
  return from_json<std::string>(to_json_line(text), "a setting") == text;
}

/// Drivers split their options at spaces, and each treats quotes in its own way.
bool is_compiler_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '"' && letter != '\'' && letter != '\\';
  });
}

/// In C, `2.0` is not `2`, and `010` is not `10`.
Value spelt_exactly(const std::string& text) {
  const auto number = parse_number(text);
  return number && to_string(*number) == text ? *number : text;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text == "cores") return os::core_count();
  const auto number = parse_number(trimmed(text));
  if (!number || !std::holds_alternative<int64_t>(*number)) return std::nullopt;
  return std::get<int64_t>(*number);
}

std::vector<Value> parse_series(std::string_view text, size_t dots) {
  const std::string_view tail = text.substr(dots + 2);
  const size_t sign = tail.find_last_of("+*");
  const bool has_step = sign != std::string_view::npos;
  const bool geometric = has_step && tail[sign] == '*';
  const auto first = parse_integer(text.substr(0, dots));
  const auto last = parse_integer(tail.substr(0, sign));
  const auto step = has_step ? parse_integer(tail.substr(sign + 1)) : 1;
  if (!first || !last || !step || *first > *last || *step < (geometric ? 2 : 1) ||
      (geometric && *first < 1)) {
    throw InputError(
        fmt::format("'{}' is not a rising series such as 1..33, 0..64+16 or 4KiB..1GiB*4", text));
  }
  std::vector<Value> values;
  for (int64_t value = *first; value <= *last; value = geometric ? value * *step : value + *step) {
    values.emplace_back(value);
    if (values.size() > longest_series) {
      throw InputError(fmt::format("the series '{}' has more than {} values", text, longest_series));
    }
    if (geometric && value > *last / *step) break;
  }
  if (tail.starts_with("cores") && values.back() != Value{*last}) values.emplace_back(*last);
  return values;
}

/// `1,024` and `2,05` are numbers written with a comma. `008,016` is a list of padded numbers.
void refuse_comma_in_number(const std::string& axis, std::string_view list) {
  const auto is_padded = [](std::string_view text) {
    return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  };
  for (size_t comma = list.find(','); comma != std::string_view::npos; comma = list.find(',', comma + 1)) {
    const std::string_view before = list.substr(0, comma);
    const std::string_view digits = before.substr(before.find_last_not_of("0123456789") + 1);
    if (digits.empty() || is_padded(digits) || !is_padded(list.substr(comma + 1))) continue;
    throw InputError(
        fmt::format("{} cannot be '{}': a comma separates the values of a sweep. Write numbers without "
                    "thousands separators and with a decimal point, such as 1024 or 0.05",
                    axis, list));
  }
}

}  // namespace

Axis Axis::count(std::string name, int64_t default_value, Range range) {
  return {.name = std::move(name), .default_value = default_value, .range = range};
}

Axis Axis::bytes(std::string_view default_value, int64_t element_bytes) {
  return size("bytes", default_value, {element_bytes, 1LL << 40, element_bytes});
}

Axis Axis::size(std::string name, std::string_view default_value, Range range) {
  Axis axis{.name = std::move(name), .range = range, .in_bytes = true};
  axis.default_value = axis.parse(default_value).front();
  return axis;
}

Axis Axis::real(std::string name, Value default_value, double min, double max) {
  return {.name = std::move(name), .default_value = std::move(default_value), .reals = {{min, max}}};
}

Axis Axis::text(std::string name, std::string default_value, size_t longest) {
  return {.name = std::move(name), .default_value = std::move(default_value), .longest_text = longest};
}

Axis Axis::choice(std::string name, std::vector<Value> choices) {
  Value default_value = choices.front();
  return {.name = std::move(name), .default_value = std::move(default_value), .choices = std::move(choices)};
}

Axis Axis::number(std::string name) {
  Axis axis = count(std::move(name), 1, {1, INT32_MAX});
  axis.numbers_cases = true;
  return axis;
}

Axis Axis::timing() { return choice("timing", {"kernel", "total"}); }

Axis Axis::kernel_parameter(std::string name) { return count(std::move(name), 1, {1, 1 << 16}); }

Axis Axis::macro(std::string name) { return {.name = std::move(name), .default_value = 1, .is_macro = true}; }

bool Axis::accepts(const Value& value) const {
  if (is_macro) return is_compiler_word(to_string(value));
  if (std::ranges::find(choices, value) != choices.end()) return true;
  if (const auto* text = std::get_if<std::string>(&value)) {
    return !text->empty() && text->size() <= longest_text && is_utf8(*text);
  }
  if (reals) return real_of(value) >= (*reals)[0] && real_of(value) <= (*reals)[1];
  const auto* number = std::get_if<int64_t>(&value);
  return range && number != nullptr && *number >= range->min && *number <= range->max &&
         *number % range->multiple == 0;
}

Axis Axis::with_default(Value value) const {
  Axis axis = *this;
  axis.default_value = std::move(value);
  return axis;
}

Axis Axis::quiet() const {
  Axis axis = *this;
  axis.hidden_when_default = true;
  return axis;
}

Axis Axis::or_else(Value value) const {
  Axis axis = *this;
  axis.choices.push_back(std::move(value));
  return axis;
}

std::vector<Value> Axis::parse(std::string_view list) const {
  if (longest_text > 0) {
    if (accepts(std::string(list))) return {std::string(list)};
    const std::string fault = is_utf8(list) ? counted(list.size(), "byte") + " long" : "in another encoding";
    throw InputError(fmt::format("{} cannot be {}; allowed: {}", name, fault, allowed()));
  }
  refuse_comma_in_number(name, list);
  std::vector<Value> values;
  for (const auto& raw : split(list, ',')) {
    const std::string item = trimmed(raw);
    const size_t dots = item.find("..");
    // The choice `3b` is not three bytes.
    const bool is_word = std::ranges::count(choices, Value{item}) > 0;
    const Value single = is_word ? item : is_macro ? spelt_exactly(item) : parse_number(item).value_or(item);
    const std::vector<Value> some =
        dots == std::string::npos ? std::vector{single} : parse_series(item, dots);
    for (const auto& value : some) {
      if (!accepts(value)) {
        throw InputError(fmt::format("{} cannot be '{}'; allowed: {}", name,
                                     some.size() == 1 ? item : text_of(value), allowed()));
      }
      values.push_back(value);
    }
  }
  return values;
}

std::string Axis::text_of(const Value& value) const {
  const auto* number = std::get_if<int64_t>(&value);
  return in_bytes && number != nullptr ? bytes_text(*number) : to_string(value);
}

std::string Axis::allowed() const {
  if (is_macro) return "ASCII text without spaces, quotes or backslashes";
  std::vector<std::string> parts;
  if (range) {
    parts.push_back(text_of(range->min) + " to " + text_of(range->max));
    if (range->multiple > 1) parts.back() += fmt::format(" in multiples of {}", range->multiple);
  }
  if (reals) parts.push_back(fmt::format("{} to {}", (*reals)[0], (*reals)[1]));
  if (longest_text > 0) parts.push_back(fmt::format("1 to {} bytes of UTF-8 text", longest_text));
  for (const auto& value : choices) parts.push_back(text_of(value));
  return join(parts, ", ");
}

}  // namespace clgauge
