#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "support/interrupt.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace gpdial {

int count_available_threads() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void parallel_for(int count, int threads, const std::function<void(int)>& task) {
  std::atomic<int> next = 0;
  std::vector<std::exception_ptr> errors(std::max(0, count));
  const auto work = [&] {
    for (int index = next++; index < count; index = next++) {
      try {
        check_interrupt();
        task(index);
      } catch (...) {
        errors[index] = std::current_exception();
        next = count;
      }
    }
  };
  std::optional<boost::asio::thread_pool> pool;
  const int worker_count = std::min(threads, count) - 1;
  if (worker_count > 0) pool.emplace(worker_count);
  for (int i = 0; i < worker_count; ++i) boost::asio::post(*pool, work);
  work();
  if (pool) pool->join();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void parallel_for_chunks(int count, int size, int threads, const std::function<void(int, int)>& task) {
  parallel_for((count + size - 1) / size, threads,
               [&](int run) { task(run * size, std::min(count, (run + 1) * size)); });
}

}  // namespace gpdial
