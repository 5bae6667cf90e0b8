#include "os/descriptor.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace clgauge::os {

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

void throw_errno(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

}  // namespace clgauge::os
