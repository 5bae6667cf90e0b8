#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "os/pages.hpp"

namespace clgauge {

/// Keeps inputs, expected outputs and the like: the latest in this process, and those that were slow to make
/// in a folder that all the workers of a run map. Both are capped, and what is not kept is made again.
class Store {
 public:
  using Make = std::function<void(std::span<std::byte>)>;

  /// With no folder, nothing is shared with other processes.
  explicit Store(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  /// `key` names all that the contents depend on.
  std::shared_ptr<const os::Pages> get(const std::string& key, size_t bytes, const Make& make);
  /// Bytes whose number is not known in advance, such as a compiled kernel. They are kept only in the folder.
  std::string get(const std::string& key, const std::function<std::string()>& make) const;
  /// The two halves of that.
  std::optional<std::string> find(const std::string& key) const;
  void put(const std::string& key, const std::string& bytes) const;

 private:
  struct Entry {
    std::string name;
    std::shared_ptr<const os::Pages> pages;
  };

  void evict_for(size_t bytes);
  void share(const std::string& name, std::span<const std::byte> bytes) const;

  std::filesystem::path folder_;
  std::list<Entry> recent_;  ///< The latest first.
};

}  // namespace clgauge
