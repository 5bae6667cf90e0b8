#include "user/source_file.hpp"

#include "base/text.hpp"

namespace clgauge::user {
namespace fs = std::filesystem;

namespace {

SourceFile labelled(const fs::path& file) { return {file, plain_name(file.filename().string(), ".+-")}; }

}  // namespace

std::vector<std::string> words_of(const std::string& options) {
  std::vector<std::string> words;
  bool in_quotes = false;
  bool in_word = false;
  for (const char letter : options) {
    if (letter == '"') in_quotes = !in_quotes;
    if (!in_quotes && static_cast<unsigned char>(letter) <= ' ') {
      in_word = in_word && (words.back() == "-D" || words.back() == "-I");
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    words.back() += letter;
  }
  return words;
}

void take_source(UserKernel& kernel, const std::string& text, const fs::path& file, const fs::path& base) {
  const auto find = [&](const std::string& name, bool in_quotes,
                        const SourceFile& from) -> std::optional<SourceFile> {
    std::vector<fs::path> folders;
    if (in_quotes) folders.push_back(from.path.parent_path());
    for (std::string word : words_of(kernel.build_options)) {
      std::erase(word, '"');
      if (word.starts_with("-I")) folders.push_back(base / word.substr(2));
    }
    for (const fs::path& folder : folders) {
      if (std::error_code absent; fs::is_regular_file(folder / name, absent))
        return labelled(fs::canonical(folder / name));
    }
    return std::nullopt;
  };
  Expanded expanded = expand_includes(text, labelled(fs::weakly_canonical(file)), find);
  kernel.source_name = plain_name(file.stem().string(), ".+-") + (kernel.is_cuda ? ".cu" : ".cl");
  kernel.source = std::move(expanded.text);
  kernel.files.insert(kernel.files.end(), expanded.included.begin(), expanded.included.end());
}

std::string options_with(const std::string& build_options, const Params& macros) {
  std::vector<std::string> words = words_of(build_options);
  std::erase_if(words, [&](const std::string& word) {
    return word.starts_with("-I") ||
           (word.starts_with("-D") && macros.contains(word.substr(2, word.find('=') - 2)));
  });
  for (const auto& [name, value] : macros) words.push_back("-D" + name + "=" + to_string(value));
  return join(words, " ");
}

}  // namespace clgauge::user
