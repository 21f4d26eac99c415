// Moves rows: into groups by a stable counting sort, or into a given order.
#pragma once

#include <stdexcept>
#include <utility>

#include "column.hpp"
#include "parallel.hpp"

// Fills `order` with the rows of each code in turn, and `starts` with where each code begins.
// Each of `columns` is copied to its `copies` in that order.
template <class Index>
void group_rows(const Column& codes, size_t groups, Index* order, int64_t* starts,
                const std::vector<Column>& columns, const std::vector<Column>& copies,
                size_t threads) {
    constexpr size_t PADDING = 16;  // Keeps the threads' counters on separate cache lines.
    std::vector<std::vector<size_t>> counters(threads, std::vector<size_t>(groups + PADDING));
    auto each_batch = [&](auto visit) {
        run_batches(codes.size, threads, [&](size_t part, size_t start, size_t count) {
            alignas(64) int64_t batch[BATCH];
            Range<int64_t> range = read_integers(codes, start, count, batch);
            if (range.low < 0 || static_cast<size_t>(range.high) >= groups)
                throw std::invalid_argument("a code is outside the groups");
            size_t *counter = counters[part].data(), places[BATCH];
            for (size_t i = 0; i < count; ++i) places[i] = counter[batch[i]]++;
            visit(start, count, places);
        });
    };
    each_batch([](size_t, size_t, const size_t*) {});
    size_t total = 0;
    for (size_t group = 0; group < groups; ++group) {
        starts[group] = static_cast<int64_t>(total);
        for (auto& part : counters) total += std::exchange(part[group], total);
    }
    starts[groups] = static_cast<int64_t>(total);
    each_batch([&, order, total](size_t start, size_t count, const size_t* places) {
        for (size_t i = 0; i < count; ++i) {
            if (places[i] >= total)
                throw std::invalid_argument("the codes changed while they were read");
            order[places[i]] = static_cast<Index>(start + i);
            prefetch(order + places[i], 64);
        }
        for (size_t index = 0; index < columns.size(); ++index) {
            const Column column = columns[index];
            column.with_bits([&](auto zero) {
                auto* copy = reinterpret_cast<decltype(zero)*>(copies[index].data);
                for (size_t i = 0; i < count; ++i) {
                    copy[places[i]] = column.get<decltype(zero)>(start + i);
                    prefetch(copy + places[i], 64);
                }
            });
        }
    });
}

// Fills `out` with the values at these rows.
inline void take(const Column values, const Column& rows, const Column& out, size_t threads) {
    run_batches(rows.size, threads, [&](size_t, size_t start, size_t count) {
        alignas(64) int64_t batch[BATCH];
        Range<int64_t> range = read_integers(rows, start, count, batch);
        if (range.low < 0 || static_cast<size_t>(range.high) >= values.size)
            throw std::invalid_argument("a row is outside the values");
        values.with_bits([&](auto zero) {
            auto* found = reinterpret_cast<decltype(zero)*>(out.data) + start;
            // The values are far apart, so all are asked for before any is awaited.
            for (size_t i = 0; i < count; ++i) values.prefetch(static_cast<size_t>(batch[i]));
            for (size_t i = 0; i < count; ++i)
                found[i] = values.get<decltype(zero)>(static_cast<size_t>(batch[i]));
        });
    });
}
