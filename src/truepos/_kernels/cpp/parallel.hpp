// Threads live for one call only, which makes forks and concurrent callers safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <system_error>
#include <vector>

// Calls work(task, worker) for each task; `worker` is below `threads`.
inline void run_tasks(size_t tasks, size_t threads,
                      const std::function<void(size_t, size_t)>& work) {
    std::atomic<size_t> next{0};
    auto drain = [&](size_t worker) {
        for (size_t task; (task = next++) < tasks;) work(task, worker);
    };
    std::vector<std::future<void>> others;
    try {
        for (size_t worker = 1; worker < std::min(tasks, threads); ++worker)
            others.push_back(std::async(std::launch::async, drain, worker));
    } catch (const std::system_error&) {
        // The system has no more threads to give; those that started share the tasks.
    }
    drain(0);
    for (auto& other : others) other.get();
}

// Likewise, but neighbouring tasks go to one thread, or two would wait for the same fresh page.
inline void run_stretches(size_t tasks, size_t threads,
                          const std::function<void(size_t, size_t)>& work) {
    size_t stretches = std::min(tasks, 4 * threads);
    run_tasks(stretches, threads, [&](size_t stretch, size_t worker) {
        size_t end = tasks * (stretch + 1) / stretches;
        for (size_t task = tasks * stretch / stretches; task < end; ++task) work(task, worker);
    });
}

// Rows are converted and used this many at a time, so that they stay in the first cache.
// Their arrays are aligned so that no vector straddles two cache lines.
constexpr size_t BATCH = 256;

// Gives each thread an equal part of the rows, as calls of work(part, start, count <= BATCH).
template <class Work>
void run_batches(size_t rows, size_t threads, const Work& work) {
    size_t share = rows / threads + 1;
    run_tasks(threads, threads, [&](size_t part, size_t) {
        size_t end = std::min(rows, (part + 1) * share);
        for (size_t start = part * share; start < end; start += BATCH)
            work(part, start, std::min(BATCH, end - start));
    });
}
