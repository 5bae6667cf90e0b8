#pragma once

// What the readers of a manifest's launch and of its problem share.

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "user/expression.hpp"
#include "user/user_kernel.hpp"

namespace clgauge::user {

template <class T>
T get(const JsonIn& in) {
  T value{};
  in.read(value);
  return value;
}

inline bool is_set(const JsonIn& object, const std::string& key) {
  const auto member = object.find(key);
  return member && get<bool>(*member);
}

/// Gives the complaint of `work` the place of the value that it is about.
auto at_place(const JsonIn& in, const auto& work) {
  try {
    return work();
  } catch (const InputError& error) {
    in.reject(std::string("is of no use: ") + error.what());
  }
}

/// A misspelt `expect` or `tolerance` would otherwise change what is checked, unseen.
inline void allow_only(const JsonIn& object, const std::vector<std::string>& keys) {
  object.each_member([&](const std::string& key, const JsonIn& member) {
    if (std::ranges::count(keys, key) == 0) member.reject("means nothing here. " + suggest(key, keys));
  });
}

inline std::string name_in(const JsonIn& in, std::string_view extra) {
  auto name = get<std::string>(in);
  if (name.empty() || plain_name(name, extra) != name) {
    in.reject(fmt::format("must be 1 to 100 letters, digits and \"_{}\"", extra));
  }
  return name;
}

/// The fields that say how one kernel is built and launched.
inline std::vector<std::string> launch_fields(std::vector<std::string> others) {
  others.insert(others.end(), {"name", "description", "source", "kernel", "build_options", "extensions",
                               "parameters", "global", "local", "offset"});
  return others;
}

/// The kernel that `candidate` describes, with its source but no test. `candidate` is the root itself in a
/// manifest of one kernel.
UserKernel read_source(const std::filesystem::path& file, const JsonIn& root, const JsonIn& candidate);

/// Adds its arguments and its work. The sizes of arrays and the work may name only `axes`.
void read_arguments(UserKernel& kernel, const JsonIn& root, const JsonIn& candidate, Names& axes, Names& all);
/// Adds its global and local sizes, after that.
void read_range(UserKernel& kernel, const JsonIn& candidate, Names& all);

/// For a manifest that has more than one launch in it. `text` is the whole file.
bool is_problem(const JsonIn& root);
UserKernel read_problem(const std::filesystem::path& file, const std::string& text, const JsonIn& root);

}  // namespace clgauge::user
