#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace clgauge {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// The distance to the whole name or to its nearest word, so that "gem" finds "math.gemm".
size_t distance_to_name(const std::string& typed, std::string name) {
  size_t nearest = edit_distance(typed, name);
  std::ranges::replace(name, '.', ' ');
  for (const auto& word : split(name, ' ')) nearest = std::min(nearest, edit_distance(typed, word));
  return nearest;
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blank{" \t\r\n\0", 5};
  const size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blank) + 1 - first));
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return line;
}

std::string shell_word(std::string_view text) {
  const auto harmless = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=:,./@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, harmless)) return std::string(text);
  return "'" + join(split(text, '\''), "'\\''") + "'";
}

std::string suggest(std::string_view typed, std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  if (names.empty()) return "There are none.";

  const std::string wanted = lower_case(std::string(typed.substr(0, 100)));
  size_t best = std::max<size_t>(wanted.size() > 2 ? 2 : 1, wanted.size() / 3);
  std::vector<std::string> nearest;
  for (const auto& name : names) {
    const size_t distance = distance_to_name(wanted, lower_case(name));
    if (distance < best) nearest.clear();
    if (distance <= best) nearest.push_back(name);
    best = std::min(best, distance);
  }
  if (nearest.empty()) return "Choose from: " + join(names, ", ") + ".";
  nearest.resize(std::min<size_t>(nearest.size(), 4));
  return "Did you mean " + join(nearest, " or ") + "?";
}

uint64_t stable_hash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

std::string stable_hash_hex(std::string_view text) { return fmt::format("{:016x}", stable_hash(text)); }

}  // namespace clgauge
