#include "device/store.hpp"

#include <algorithm>
#include <thread>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "os/file_lock.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

size_t cap_bytes() { return std::min(size_t{4} << 30, os::usable_memory_bytes() / 8); }
size_t folder_cap_bytes() { return std::max(cap_bytes(), size_t{1} << 30); }

/// Random numbers are made about as fast as a file is written and mapped, so they are not worth the space.
bool worth_sharing(size_t bytes, Seconds making) {
  constexpr double bytes_per_second = 1e9;
  return making.count() > 0.01 + static_cast<double>(bytes) / bytes_per_second;
}

/// The workers of a `check` want the same reference at the same time, and one should make it for all.
std::unique_ptr<os::FileLock> wait_for_turn(const fs::path& file) {
  try {
    for (;; std::this_thread::sleep_for(Seconds{0.005})) {
      if (auto lock = os::FileLock::take(file.string() + ".lock")) return lock;
    }
  } catch (const std::system_error&) {
    return nullptr;  // Nothing can be shared in such a folder.
  }
}

}  // namespace

std::shared_ptr<const os::Pages> Store::get(const std::string& key, size_t bytes, const Make& make) {
  const std::string name = stable_hash_hex(key) + "-" + std::to_string(bytes);
  if (const auto kept = std::ranges::find(recent_, name, &Entry::name); kept != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, kept);
    return kept->pages;
  }

  evict_for(bytes);
  const auto turn = folder_.empty() ? nullptr : wait_for_turn(folder_ / name);
  std::shared_ptr<const os::Pages> pages;
  if (!folder_.empty() && fs::exists(folder_ / name)) {
    pages = std::make_shared<os::Pages>(folder_ / name);
  } else {
    const Stopwatch making;
    pages = std::make_shared<os::Pages>(bytes);
    make(pages->bytes());
    if (!folder_.empty() && worth_sharing(bytes, making.elapsed())) share(name, pages->bytes());
  }
  recent_.push_front({name, pages});
  return pages;
}

std::string Store::get(const std::string& key, const std::function<std::string()>& make) const {
  if (auto kept = find(key)) return *std::move(kept);
  std::string made = make();
  put(key, made);
  return made;
}

std::optional<std::string> Store::find(const std::string& key) const {
  const fs::path file = folder_ / stable_hash_hex(key);
  if (folder_.empty() || !fs::exists(file)) return std::nullopt;
  return os::read_file(file, folder_cap_bytes() >> 20);
}

void Store::put(const std::string& key, const std::string& bytes) const {
  if (!folder_.empty()) share(stable_hash_hex(key), std::as_bytes(std::span{bytes}));
}

void Store::evict_for(size_t bytes) {
  recent_.remove_if([&](const Entry& entry) {
    bytes += entry.pages->bytes().size();
    return bytes > cap_bytes();
  });
}

void Store::share(const std::string& name, std::span<const std::byte> bytes) const {
  try {
    size_t used = bytes.size();
    for (const auto& entry : fs::directory_iterator(folder_)) {
      std::error_code gone;
      if (const auto size = entry.file_size(gone); !gone) used += size;
    }
    // The results file may be on the same disk, and matters more.
    if (used > folder_cap_bytes() || fs::space(folder_).available < 4 * bytes.size() + (64 << 20)) return;
    os::replace_file(folder_ / name, {{reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the next worker makes it again.
  }
}

}  // namespace clgauge
