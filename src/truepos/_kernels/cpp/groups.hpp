// A stable counting sort of row numbers.
#pragma once

#include <stdexcept>
#include <utility>

#include "column.hpp"
#include "parallel.hpp"

// Fills `order` with the rows of each code in turn, and `starts` with where each code begins.
template <class Index>
void group_rows(const Column& codes, size_t groups, Index* order, int64_t* starts, size_t threads) {
    constexpr size_t PADDING = 16;  // Keeps the threads' counters on separate cache lines.
    std::vector<std::vector<size_t>> places(threads, std::vector<size_t>(groups + PADDING));
    auto each_row = [&](auto visit) {
        run_batches(codes.size, threads, [&](size_t part, size_t start, size_t count) {
            alignas(64) int64_t batch[BATCH];
            Range<int64_t> range = read_integers(codes, start, count, batch);
            if (range.low < 0 || static_cast<size_t>(range.high) >= groups)
                throw std::invalid_argument("a code is outside the groups");
            size_t* place = places[part].data();
            for (size_t i = 0; i < count; ++i) visit(start + i, place[batch[i]]++);
        });
    };
    each_row([](size_t, size_t) {});
    size_t total = 0;
    for (size_t group = 0; group < groups; ++group) {
        starts[group] = static_cast<int64_t>(total);
        for (auto& part : places) total += std::exchange(part[group], total);
    }
    starts[groups] = static_cast<int64_t>(total);
    each_row([order, total](size_t row, size_t place) {
        if (place >= total) throw std::invalid_argument("the codes changed while they were read");
        order[place] = static_cast<Index>(row);
        prefetch(order + place, 64);
    });
}
