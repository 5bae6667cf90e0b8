#pragma once

// Handles to JSON values. Only json.cpp includes the library, which is slow to compile and to lint.

#include <cstdint>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.hpp"

namespace clgauge {

/// A value that is being read. Asking it for what it is not throws an InputError that says where it stands.
class JsonIn {
 public:
  /// Parses `text` and hands its root to `use`. `origin` begins every error message.
  static void parse(std::string_view text, const std::string& origin,
                    const std::function<void(const JsonIn&)>& use);
  /// Throws unless this root's fields `format` and `version` say that this release can read it.
  void require_format(std::string_view format, int64_t newest_version) const;

  /// A member that is there and is not null.
  std::optional<JsonIn> find(const std::string& key) const;
  JsonIn at(const std::string& key) const;
  void each_item(const std::function<void(const JsonIn&)>& use) const;
  void each_member(const std::function<void(const std::string&, const JsonIn&)>& use) const;
  bool is_array() const;
  bool is_object() const;
  bool is_string() const;
  /// On one line, with the members in the order of their names.
  std::string text() const;
  [[noreturn]] void reject(const std::string& complaint) const;

  void read(bool& to) const;
  void read(double& to) const;
  void read(int64_t& to) const;
  void read(uint64_t& to) const;
  void read(int& to) const;
  void read(std::string& to) const;
  void read(Value& to) const;
  template <class T>
  void read(std::optional<T>& to) const {
    read(to.emplace());
  }
  template <class T>
  void read(std::vector<T>& to) const {
    each_item([&](const JsonIn& item) { item.read(to.emplace_back()); });
  }
  template <class T>
  void read(std::map<std::string, T>& to) const {
    each_member([&](const std::string& key, const JsonIn& member) { member.read(to[key]); });
  }
  /// A structure, through its overload of `fields`.
  template <class T>
  void read(T& to) const {
    fields(*this, to);
  }

  // What an overload of `fields` calls, on a JsonIn or on a JsonOut.
  template <class T>
  void required(const std::string& key, T& to) const {
    at(key).read(to);
  }
  template <class T>
  void optional(const std::string& key, T& to) const {
    if (const auto member = find(key)) member->read(to);
  }

 private:
  JsonIn(const nlohmann::json& value, const std::string& origin, std::string path)
      : value_(&value), origin_(&origin), path_(std::move(path)) {}
  void require(bool condition, const char* kind) const;

  const nlohmann::json* value_;
  const std::string* origin_;
  std::string path_;
};

/// A value that is being written. A handle to a member or an item lasts until its parent gets another.
class JsonOut {
 public:
  enum class Layout { one_line, indented };
  /// The text of what `fill` writes to the root.
  static std::string text(Layout layout, const std::function<void(const JsonOut&)>& fill);

  JsonOut member(const std::string& key) const;
  JsonOut item() const;
  JsonOut make_array() const;
  void make_object() const;

  void write(bool value) const;
  void write(double value) const;
  void write(int64_t value) const;
  void write(uint64_t value) const;
  void write(int value) const { write(int64_t{value}); }
  void write(const std::string& value) const;
  void write(std::string_view value) const { write(std::string(value)); }
  void write(const Value& value) const;
  template <class T>
  void write(const std::optional<T>& value) const {
    if (value) write(*value);
  }
  template <class T>
  void write(const std::vector<T>& values) const {
    make_array();
    for (const T& value : values) item().write(value);
  }
  template <class T>
  void write(const std::map<std::string, T>& values) const {
    make_object();
    for (const auto& [key, value] : values) member(key).write(value);
  }
  template <class T>
  void write(const T& value) const {
    fields(*this, value);
  }

  template <class T>
  void required(const std::string& key, const T& value) const {
    member(key).write(value);
  }
  template <class T>
  void optional(const std::string& key, const T& value) const {
    member(key).write(value);
  }

  /// An array, even an empty one, with what `write_item` writes of each of the values.
  template <class Range, class WriteItem>
  void list(const std::string& key, const Range& values, const WriteItem& write_item) const {
    const JsonOut array = member(key).make_array();
    for (const auto& value : values) write_item(array.item(), value);
  }

 private:
  explicit JsonOut(nlohmann::ordered_json& value) : value_(&value) {}
  nlohmann::ordered_json* value_;
};

/// `T` or `const T`: one overload of `fields` lists a structure's fields for reading and for writing.
template <class Given, class T>
concept MaybeConst = std::is_same_v<std::remove_const_t<Given>, T>;

template <class T>
std::string to_json_line(const T& value) {
  return JsonOut::text(JsonOut::Layout::one_line, [&](const JsonOut& root) { root.write(value); });
}

template <class T>
T from_json(std::string_view text, const std::string& origin) {
  T value{};
  JsonIn::parse(text, origin, [&](const JsonIn& root) { root.read(value); });
  return value;
}

}  // namespace clgauge
