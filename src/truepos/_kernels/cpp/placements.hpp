// Each row's placements in all one-vs-rest rankings, when every class has few rows. Nothing long
// is sorted: a score is looked up among the few that its column's own class has.
#pragma once

#include <stdexcept>
#include <vector>

#include "arithmetic.hpp"
#include "keys.hpp"

// One class's own keys, in order. Slot 2i is the gap before key i, and slot 2i + 1 is that key.
template <class Key>
struct OwnKeys {
    std::vector<Key> keys;  // Distinct, and then filled up to a power of two with the largest key.
    std::vector<double> above;  // For each slot, the class's rows above it, a tie counting half.

    void arrange() {
        std::sort(keys.begin(), keys.end());
        size_t rows = keys.size(), distinct = 0;
        for (size_t start = 0, end = 0; start < rows; start = end) {
            while (++end < rows && keys[end] == keys[start]) {}
            keys[distinct++] = keys[start];
            above.push_back(double(start));
            above.push_back(0.5 * double(start + end));
        }
        above.resize(2 * distinct + 2, double(rows));
        keys.resize(distinct);
        keys.resize(size_t{1} << bit_width(distinct), std::numeric_limits<Key>::max());
    }

    VECTORISED void find(const Key* sought, size_t count, int32_t* __restrict slots) const {
        const Key* own = keys.data();
        std::fill_n(slots, count, 0);
        for (auto step = static_cast<int32_t>(keys.size() / 2); step > 0; step /= 2)
            for (size_t i = 0; i < count; ++i)
                slots[i] += own[slots[i] + step - 1] < sought[i] ? step : 0;
        for (size_t i = 0; i < count; ++i) slots[i] += slots[i] + (own[slots[i]] == sought[i]);
    }
};

// Column c of the scores is `first`, moved by c steps. twins.py defines the two results.
template <class Key>
void class_placements(const std::vector<int64_t>& codes, const Column& first, ptrdiff_t step,
                      const std::vector<double>& factors, double* as_positive, double* as_negative,
                      size_t threads) {
    const size_t classes = factors.size(), rows = codes.size();
    auto column = [&](size_t index) {
        Column moved = first;
        moved.data += static_cast<ptrdiff_t>(index) * step;
        return moved;
    };
    std::vector<OwnKeys<Key>> own(classes);
    std::vector<Key> own_keys(rows);
    for (size_t row = 0; row < rows; ++row) {
        auto code = static_cast<size_t>(codes[row]);
        if (code >= classes) throw std::invalid_argument("a code is outside the classes");
        read_keys(column(code), row, 1, &own_keys[row]);
        own[code].keys.push_back(own_keys[row]);
    }
    std::vector<size_t> starts(classes + 1);
    for (size_t c = 0; c < classes; ++c) {
        own[c].arrange();
        starts[c + 1] = starts[c] + own[c].above.size();
    }

    // Each thread counts its own rows in every slot.
    std::vector<std::vector<uint32_t>> counts(threads, std::vector<uint32_t>(starts.back()));
    run_batches(rows, threads, [&](size_t part, size_t start, size_t count) {
        alignas(64) Key keys[BATCH];
        alignas(64) int32_t slots[BATCH];
        double totals[BATCH] = {};
        for (size_t c = 0; c < classes; ++c) {
            read_keys(column(c), start, count, keys);
            own[c].find(keys, count, slots);
            uint32_t* held = counts[part].data() + starts[c];
            const double *above = own[c].above.data(), factor = factors[c];
            for (size_t i = 0; i < count; ++i) {
                if (codes[start + i] == static_cast<int64_t>(c)) continue;
                ++held[slots[i]];
                totals[i] += factor * above[slots[i]];
            }
        }
        std::copy_n(totals, count, as_negative + start);
    });

    for (size_t c = 0; c < classes; ++c) {
        double before = 0;
        for (size_t slot = 0; slot < own[c].above.size(); ++slot) {
            double others = 0;
            for (const auto& part : counts) others += part[starts[c] + slot];
            own[c].above[slot] = before + 0.5 * others;  // From now on, the other rows above.
            before += others;
        }
    }
    for (size_t row = 0; row < rows; ++row) {
        const OwnKeys<Key>& of_class = own[static_cast<size_t>(codes[row])];
        int32_t slot;
        of_class.find(&own_keys[row], 1, &slot);
        as_positive[row] = of_class.above[static_cast<size_t>(slot)];
    }
}
