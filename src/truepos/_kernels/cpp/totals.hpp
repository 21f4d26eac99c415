// Running totals, and totals at scattered indices.
#pragma once

#include <stdexcept>

#include "column.hpp"
#include "parallel.hpp"

// `start` plus the values up to and including each or, going backwards, the values after each.
template <class Value>
void running_totals(const Column values, double start, bool backwards, double* out) {
    Value total = 0;
    if (backwards) {
        for (size_t i = values.size; i-- > 0; total += values.get<Value>(i))
            out[i] = static_cast<double>(total) + start;
    } else {
        for (size_t i = 0; i < values.size; ++i)
            out[i] = static_cast<double>(total += values.get<Value>(i)) + start;
    }
}

// Adds each value to the total at its index, in order.
inline void add_at(double* totals, size_t size, const Column& indices, const Column values) {
    constexpr size_t AHEAD = 32;  // The totals are far apart, so each is asked for early.
    alignas(64) int64_t batch[BATCH + AHEAD] = {};
    for (size_t start = 0; start < indices.size; start += BATCH) {
        size_t left = indices.size - start;
        Range<int64_t> range = read_integers(indices, start, std::min(BATCH + AHEAD, left), batch);
        if (range.low < 0 || static_cast<size_t>(range.high) >= size)
            throw std::invalid_argument("an index is outside the totals");
        for (size_t i = 0; i < std::min(BATCH, left); ++i) {
            prefetch(totals + batch[i + AHEAD]);
            totals[batch[i]] += values.get<double>(start + i);
        }
    }
}
