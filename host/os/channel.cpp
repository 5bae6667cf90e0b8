#include "os/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

namespace clgauge::os {

Channel Channel::to_supervisor() {
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(worker_fd, SOL_SOCKET, SO_TYPE, &type, &size) != 0) {
    throw_errno("this program is a part of clgauge, which starts it; it found no channel");
  }
  // The watcher has a descriptor of its own, which stays open while the driver's exit handlers run.
  const int watched = fcntl(worker_fd, F_DUPFD_CLOEXEC, 0);
  fcntl(worker_fd, F_SETFD, FD_CLOEXEC);
  std::thread([watched] {
    pollfd hang_up{watched, 0, 0};
    while (poll(&hang_up, 1, -1) < 0) continue;
    kill(-getpid(), SIGKILL);
    kill(getpid(), SIGKILL);
  }).detach();
  return Channel{Descriptor{worker_fd}};
}

void Channel::send(std::string line) {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

void Channel::finish_sending() { shutdown(socket_.get(), SHUT_WR); }

Channel::Received Channel::receive(std::string& line, std::chrono::milliseconds patience) {
  for (size_t searched = 0;;) {
    if (const size_t end = pending_.find('\n', searched); end != std::string::npos) {
      line = pending_.substr(0, end);
      pending_.erase(0, end + 1);
      return Received::line;
    }
    searched = pending_.size();
    pollfd readable{socket_.get(), POLLIN, 0};
    if (poll(&readable, 1, static_cast<int>(patience.count())) <= 0) return Received::nothing_yet;
    std::array<char, 1 << 16> block{};
    const ssize_t count = read(socket_.get(), block.data(), block.size());
    if (count < 0 && errno == EINTR) return Received::nothing_yet;
    if (count <= 0) return Received::closed;
    pending_.append(block.data(), count);
  }
}

}  // namespace clgauge::os
