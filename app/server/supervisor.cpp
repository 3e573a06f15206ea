#include "app/server/supervisor.hpp"

#include <csignal>
#include <utility>
// Asio needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace gpdial::server {

struct Supervisor::Impl {
  boost::asio::io_context context;
  boost::asio::signal_set signals{context, SIGHUP, SIGINT, SIGTERM};

  void await_signal(const std::function<void()>& reload) {
    signals.async_wait([this, &reload](const boost::system::error_code& error, int number) {
      if (error || number != SIGHUP) return context.stop();
      reload();
      await_signal(reload);
    });
  }
};

Supervisor::Supervisor() : impl_(std::make_unique<Impl>()) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Supervisor::~Supervisor() = default;

void Supervisor::run(const std::function<void()>& reload, const std::function<void()>& clean_up,
                     std::chrono::seconds period) {
  impl_->await_signal(reload);
  while (!impl_->context.stopped()) {
    clean_up();
    impl_->context.run_for(period);
  }
}

void Supervisor::stop() { impl_->context.stop(); }

}  // namespace gpdial::server
