#include "base/json.hpp"

#include <fmt/format.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clgauge {
namespace {

constexpr int depth_limit = 64;

/// Looked at before parsing, which would spend a hundred bytes of memory on each bracket.
bool is_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= depth_limit; ++i) {
    const char letter = text[i];
    if (letter == '"') in_string = !in_string;
    if (in_string && letter == '\\') ++i;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
  }
  return depth > depth_limit;
}

nlohmann::json parse_or_explain(std::string_view text, const std::string& origin) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) throw InputError(origin + " is empty");
  if (is_too_deep(text)) {
    throw InputError(origin + " is nested more than " + std::to_string(depth_limit) + " deep");
  }
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    const auto* syntax = dynamic_cast<const nlohmann::json::parse_error*>(&error);
    if (syntax != nullptr && syntax->byte > text.size()) {
      throw InputError(origin + " is truncated: its JSON does not end");
    }
    const std::string_view detail = error.what();
    throw InputError(origin + " is not JSON in UTF-8:" + printable(detail.substr(detail.find(']') + 1, 200)));
  }
}

/// JSON allows DEL and the C1 controls unescaped, and a terminal acts on them.
std::string with_controls_escaped(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const unsigned char byte : json) {
    const bool ends_c1 = byte >= 0x80 && byte <= 0x9F && text.ends_with('\xC2');
    if (ends_c1) text.pop_back();
    if (ends_c1 || byte == 0x7F) {
      text += fmt::format("\\u{:04x}", byte);
    } else {
      text += static_cast<char>(byte);
    }
  }
  return text;
}

}  // namespace

void JsonIn::parse(std::string_view text, const std::string& origin,
                   const std::function<void(const JsonIn&)>& use) {
  const nlohmann::json root = parse_or_explain(text, origin);
  use(JsonIn{root, origin, ""});
}

void JsonIn::require_format(std::string_view format, int64_t newest_version) const {
  if (!value_->is_object() || !value_->contains("format") || value_->at("format") != format) {
    throw InputError(*origin_ + R"( is another kind of file: it lacks "format": ")" + std::string(format) +
                     '"');
  }
  int64_t version = 0;
  required("version", version);
  if (version < 1) at("version").reject("must be 1 or more");
  if (version > newest_version) {
    throw InputError(*origin_ + " has format version " + std::to_string(version) +
                     ", from a newer clgauge; this one reads up to " + std::to_string(newest_version) +
                     ". Update clgauge to read it");
  }
}

std::string JsonIn::text() const { return value_->dump(); }

void JsonIn::reject(const std::string& complaint) const {
  throw InputError(*origin_ + ": " + (path_.empty() ? "the top level" : printable(path_)) + " " + complaint);
}

void JsonIn::require(bool condition, const char* kind) const {
  if (!condition) reject(std::string("must be ") + kind);
}

std::optional<JsonIn> JsonIn::find(const std::string& key) const {
  require(value_->is_object(), "an object");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return JsonIn{*member, *origin_, path_ + "." + key};
}

JsonIn JsonIn::at(const std::string& key) const {
  auto member = find(key);
  if (!member) reject("lacks \"" + key + "\"");
  return *std::move(member);
}

void JsonIn::each_item(const std::function<void(const JsonIn&)>& use) const {
  require(is_array(), "an array");
  for (size_t i = 0; i < value_->size(); ++i) {
    use(JsonIn{(*value_)[i], *origin_, path_ + "[" + std::to_string(i) + "]"});
  }
}

void JsonIn::each_member(const std::function<void(const std::string&, const JsonIn&)>& use) const {
  require(value_->is_object(), "an object");
  for (const auto& member : value_->items()) {
    use(member.key(), JsonIn{member.value(), *origin_, path_ + "." + member.key()});
  }
}

bool JsonIn::is_array() const { return value_->is_array(); }
bool JsonIn::is_object() const { return value_->is_object(); }
bool JsonIn::is_string() const { return value_->is_string(); }

void JsonIn::read(bool& to) const {
  require(value_->is_boolean(), "true or false");
  to = value_->get<bool>();
}

void JsonIn::read(double& to) const {
  require(value_->is_number(), "a number");
  to = value_->get<double>();
}

// Tools such as jq write 4096 as 4096.0 and 10000000000 as 1e10.
void JsonIn::read(int64_t& to) const {
  require(value_->is_number(), "a whole number");
  const Value number = number_value(value_->get<double>());
  require(std::holds_alternative<int64_t>(number), "a whole number up to 2^53");
  to = std::get<int64_t>(number);
}

void JsonIn::read(uint64_t& to) const {
  int64_t number = 0;
  read(number);
  require(number >= 0, "0 or more");
  to = number;
}

void JsonIn::read(int& to) const {
  uint64_t number = 0;
  read(number);
  require(number <= std::numeric_limits<int>::max(), "below 2^31");
  to = static_cast<int>(number);
}

void JsonIn::read(std::string& to) const {
  require(value_->is_string(), "a string");
  to = value_->get<std::string>();
}

void JsonIn::read(Value& to) const {
  require(value_->is_number() || value_->is_string(), "a number or a string");
  to = value_->is_number() ? number_value(value_->get<double>()) : value_->get<std::string>();
}

std::string JsonOut::text(Layout layout, const std::function<void(const JsonOut&)>& fill) {
  nlohmann::ordered_json root;
  fill(JsonOut{root});
  // Drivers' names and logs are not always UTF-8.
  constexpr auto replace_bad_bytes = nlohmann::ordered_json::error_handler_t::replace;
  if (layout == Layout::one_line) return root.dump(-1, ' ', false, replace_bad_bytes);
  return with_controls_escaped(root.dump(1, ' ', false, replace_bad_bytes)) + "\n";
}

JsonOut JsonOut::member(const std::string& key) const { return JsonOut{(*value_)[key]}; }
JsonOut JsonOut::item() const { return JsonOut{value_->emplace_back()}; }
JsonOut JsonOut::make_array() const { return JsonOut{*value_ = nlohmann::ordered_json::array()}; }
void JsonOut::make_object() const { *value_ = nlohmann::ordered_json::object(); }
void JsonOut::write(bool value) const { *value_ = value; }
void JsonOut::write(double value) const { *value_ = value; }
void JsonOut::write(int64_t value) const { *value_ = value; }
void JsonOut::write(uint64_t value) const { *value_ = value; }
void JsonOut::write(const std::string& value) const { *value_ = value; }
void JsonOut::write(const Value& value) const {
  std::visit([this](const auto& held) { write(held); }, value);
}

}  // namespace clgauge
