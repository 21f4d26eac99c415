// Sorts rows that fit in the cache.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "column.hpp"
#include "rows.hpp"

template <class Row>
void insertion_sort(Row* rows, size_t count) {
    for (size_t i = 1; i < count; ++i) {
        Row row = rows[i];
        size_t place = i;
        for (; place > 0 && key_of(row) < key_of(rows[place - 1]); --place)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
}

template <class Key, int N>
VECTORISED Range<Key> key_range(const Row<Key, N>* rows, size_t count) {
    // Keys have no top bit here, and vectors compare signed numbers faster.
    using Signed = std::make_signed_t<Key>;
    Signed low = Range<Signed>().low, high = 0;
    for (size_t i = 0; i < count; ++i) {
        auto key = static_cast<Signed>(key_of(rows[i]));
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    return {static_cast<Key>(low), static_cast<Key>(high)};
}

// Two radix passes order the rows by the leading bits of their range. There are far more such
// prefixes than rows, so few rows share one; those that do are then sorted among themselves.
template <class Key, int N>
void sort_rows(Row<Key, N>* rows, Row<Key, N>* spare, size_t count) {
    constexpr int MAX_DIGIT_BITS = 11;
    if (count <= 24) return insertion_sort(rows, count);
    auto is_before = [](const auto& one, const auto& other) { return key_of(one) < key_of(other); };
    if (std::is_sorted(rows, rows + count, is_before)) return;
    if (std::is_sorted(std::reverse_iterator(rows + count), std::reverse_iterator(rows), is_before))
        return std::reverse(rows, rows + count);

    Range<Key> range = key_range(rows, count);
    int range_bits = bit_width(range.high - range.low);
    int digit_bits = std::min({MAX_DIGIT_BITS, bit_width(count) / 2 + 3, (range_bits + 1) / 2});
    int dropped_bits = std::max(0, range_bits - 2 * digit_bits);
    size_t digits = size_t{1} << digit_bits;
    auto prefix = [low = range.low, dropped_bits](const Row<Key, N>& row) {
        return static_cast<size_t>((key_of(row) - low) >> dropped_bits);
    };

    std::vector<size_t> places(2 * digits);
    size_t *minor = places.data(), *major = minor + digits;
    for (size_t i = 0; i < count; ++i) {
        size_t leading = prefix(rows[i]);
        ++minor[leading & (digits - 1)];
        ++major[leading >> digit_bits];
    }
    for (size_t digit = 0, minor_start = 0, major_start = 0; digit < digits; ++digit) {
        minor_start += std::exchange(minor[digit], minor_start);
        major_start += std::exchange(major[digit], major_start);
    }
    for (size_t i = 0; i < count; ++i) {
        Row<Key, N> row = rows[i];
        spare[minor[prefix(row) & (digits - 1)]++] = row;
    }
    for (size_t i = 0; i < count; ++i) {
        Row<Key, N> row = spare[i];
        rows[major[prefix(row) >> digit_bits]++] = row;
    }

    if (dropped_bits == 0) return;
    for (size_t i = 1; i < count; ++i) {
        if (key_of(rows[i - 1]) <= key_of(rows[i])) continue;
        size_t shared = prefix(rows[i]), start = i - 1;
        while (start > 0 && prefix(rows[start - 1]) == shared) --start;
        while (i + 1 < count && prefix(rows[i + 1]) == shared) ++i;
        sort_rows(rows + start, spare, i + 1 - start);
    }
}
