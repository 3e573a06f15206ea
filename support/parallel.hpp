#pragma once

#include <functional>

namespace gpdial {

// The number of cores that this process may use.
int count_available_threads();

// Calls task(0) … task(count − 1) on up to `threads` threads, the caller's among them. Once a task throws, no more
// are started, and the exception of the lowest index is rethrown.
void parallel_for(int count, int threads, const std::function<void(int)>& task);

// As parallel_for, but calls task(first, end) for consecutive chunks of `size` indices.
void parallel_for_chunks(int count, int size, int threads, const std::function<void(int, int)>& task);

}  // namespace gpdial
