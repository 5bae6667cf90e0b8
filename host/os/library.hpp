#pragma once

#include <string>

namespace clgauge::os {

/// A shared library loaded on demand, so that a machine without it loses only the cases that call it.
/// It stays loaded: drivers and their libraries leave threads and exit handlers behind.
class Library {
 public:
  /// Throws Unsupported with the loader's reason.
  explicit Library(const std::string& name);

  /// The file that was loaded, with links resolved.
  std::string file() const;

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;
  void* handle_;
};

}  // namespace clgauge::os

#define CLGAUGE_QUOTE(name) #name
/// The function `name` of `library`, with the type that its header declares. `name` may be a macro.
#define CLGAUGE_IMPORT(library, name) (library).function<decltype(name)>(CLGAUGE_QUOTE(name))
