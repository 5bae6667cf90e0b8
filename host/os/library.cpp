#include "os/library.hpp"

#include <dlfcn.h>

#include "core/errors.hpp"

namespace clgauge::os {

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Unsupported(dlerror());
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Unsupported(std::string("the library has no function ") + name);
  return address;
}

}  // namespace clgauge::os
