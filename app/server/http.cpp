#include "app/server/http.hpp"

#include <list>
#include <sstream>
#include <thread>
#include <utility>
// Asio needs <utility> first.
#include <boost/asio/co_spawn.hpp>

#include "app/server/connection.hpp"

namespace gpdial::server {
namespace {

constexpr std::chrono::milliseconds accept_retry_delay{100};
constexpr int max_rejections = 64;

// One handler type, so that `co_spawn` is instantiated once.
using ExitHandler = std::function<void(std::exception_ptr)>;

tcp::endpoint parse_endpoint(const HttpOptions& options, const Access& access) {
  error_code error;
  const auto address = asio::ip::make_address(options.host == "localhost" ? "127.0.0.1" : options.host, error);
  if (error) fail("--host must be a numeric address, such as 127.0.0.1, ::1 or 0.0.0.0, not \"{}\"", options.host);
  if (!address.is_loopback() && !access.has_token())
    fail("other machines can reach {}, so it needs a token: give --token-file, or set GPDIAL_TOKEN", options.host);
  return {address, static_cast<unsigned short>(options.port)};
}

std::string format_endpoint(const tcp::endpoint& endpoint) { return (std::ostringstream() << endpoint).str(); }

}  // namespace

// An event loop on one thread. Each connection belongs to one worker, so it needs no locks.
class HttpServer::Worker {
 public:
  explicit Worker(ServerState& server) : server_(server), thread_([this] { run(); }) {}
  ~Worker() { stop(); }

  asio::any_io_executor get_executor() { return context_.get_executor(); }

  void add_connection(tcp::socket socket) {
    const bool is_admitted = server_.connection_count < server_.options.max_connections;
    if (!is_admitted && server_.rejection_count >= max_rejections) return;
    std::atomic<int>& count = is_admitted ? server_.connection_count : server_.rejection_count;
    ++count;
    asio::co_spawn(context_, serve(std::move(socket), is_admitted),
                   ExitHandler([&count](const std::exception_ptr&) { --count; }));
  }

  void stop() {
    if (!std::exchange(stop_requested_, true)) context_.stop();
  }

 private:
  awaitable<void> serve(tcp::socket socket, bool is_admitted) {
    Connection connection(server_, connections_, std::move(socket));
    auto job = is_admitted ? connection.serve() : connection.reject_overloaded();
    co_await std::move(job);
  }

  void run() {
    auto work = asio::make_work_guard(context_);
    context_.run();
    work.reset();
    context_.restart();
    for (Connection* connection : connections_) connection->stop();
    context_.run_for(grace_period);
  }

  ServerState& server_;
  Connection::Registry connections_;  // Outlives the context, whose destructor destroys the last connections.
  asio::io_context context_{1};
  tcp::socket placeholder_socket_{context_};  // Makes the context open its descriptors before they can run out.
  bool stop_requested_ = false;
  std::jthread thread_;  // Last, so that it is joined before the other members are destroyed.
};

// Accepts on a dedicated thread, and assigns connections to the workers round-robin.
class HttpServer::Listener {
 public:
  Listener(embed::Service& service, Access access, const HttpOptions& options, WarningHandler warn)
      : server_{service, std::move(access), options, std::move(warn)},
        endpoint_(parse_endpoint(options, server_.access)) {
    try {
      acceptor_ = tcp::acceptor(context_, endpoint_);
    } catch (const boost::system::system_error& error) {
      fail("cannot listen on {}: {}. Choose another --port or --host", format_endpoint(endpoint_),
           error.code().message());
    }
    endpoint_ = acceptor_.local_endpoint();
    for (int i = 0; i < options.threads; ++i) workers_.emplace_back(server_);
    ExitHandler rethrow = [](const std::exception_ptr& error) {
      if (error) std::rethrow_exception(error);
    };
    asio::co_spawn(context_, accept(), std::move(rethrow));
    thread_ = std::thread([this] { context_.run(); });
  }

  ~Listener() {
    context_.stop();
    thread_.join();
    for (Worker& worker : workers_) worker.stop();
  }

  const tcp::endpoint& get_endpoint() const { return endpoint_; }

 private:
  awaitable<void> accept() {
    asio::steady_timer retry_timer(context_);
    std::chrono::steady_clock::time_point next_warning_time;
    for (;;) {
      for (Worker& worker : workers_) {
        error_code error;
        tcp::socket socket(worker.get_executor());
        co_await acceptor_.async_accept(socket, asio::redirect_error(use_awaitable, error));
        if (!error) {
          worker.add_connection(std::move(socket));
          continue;
        }
        // When descriptors run out, the client stays in the backlog, so retrying without a delay would busy-loop.
        retry_timer.expires_after(accept_retry_delay);
        if (retry_timer.expiry() > next_warning_time) {
          server_.warn(fmt::format("cannot accept connections for now: {}", error.message()));
          next_warning_time = retry_timer.expiry() + std::chrono::minutes(1);
        }
        co_await retry_timer.async_wait(use_awaitable);
      }
    }
  }

  ServerState server_;
  tcp::endpoint endpoint_;
  std::list<Worker> workers_;  // Outlive the context, whose pending accept holds a socket of theirs.
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  std::thread thread_;
};

HttpServer::HttpServer(embed::Service& service, Access access, const HttpOptions& options, WarningHandler warn)
    : listener_(std::make_unique<Listener>(service, std::move(access), options, std::move(warn))) {}

HttpServer::~HttpServer() = default;

int HttpServer::get_port() const { return listener_->get_endpoint().port(); }

std::string HttpServer::get_url() const {
  return fmt::format("http://{}/", format_endpoint(listener_->get_endpoint()));
}

}  // namespace gpdial::server
