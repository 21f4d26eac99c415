// Counts (true, predicted) pairs of integers in one pass, without knowing their range first.
#pragma once

#include "arithmetic.hpp"
#include "column.hpp"
#include "parallel.hpp"

// A square table indexed by the values' low bits, which tell apart any `side` neighbours.
// Cell is int64_t for counts and Sum for weights.
template <class Cell>
class alignas(128) PairTable {
public:
    Range<int64_t> range;

    void widen(Range<int64_t> wider) {
        wider.include(range);
        if (cells_.empty() || wider.spans_more_than(side())) {
            PairTable grown;
            grown.bits_ = bit_width(static_cast<uint64_t>(wider.high - wider.low));
            grown.lanes_ = grown.side() <= 32 ? 4 : 1;
            grown.cells_.resize(grown.lanes_ * grown.side() * grown.side());
            grown.add(*this);
            *this = std::move(grown);
        }
        range = wider;
    }

    // Adds a table whose range lies within this one's.
    void add(const PairTable& other) {
        other.each_pair([&](int64_t truth, int64_t pred, Cell total) {
            cells_[place(truth, pred)] += total;
        });
    }

    template <class Weight>
    void add(const int64_t* truth, const int64_t* pred, size_t count, Weight weight) {
        alignas(64) uint32_t places[BATCH];
        find_places(truth, pred, count, places);
        Cell* cells = cells_.data();
        for (size_t i = 0; i < count; ++i) cells[places[i]] += weight(i);
    }

    // Calls visit(truth, pred, total) for the whole range, row by row.
    template <class Visit>
    void each_pair(Visit visit) const {
        for (int64_t row = 0; row < span(); ++row) {
            for (int64_t column = 0; column < span(); ++column) {
                int64_t truth = range.low + row, pred = range.low + column;
                Cell total{};
                for (uint32_t lane = 0; lane < lanes_; ++lane)
                    total += cells_[place(truth, pred) + lane];
                visit(truth, pred, total);
            }
        }
    }

    int64_t span() const { return cells_.empty() ? 0 : range.high - range.low + 1; }

private:
    uint32_t side() const { return 1u << bits_; }

    uint32_t place(int64_t truth, int64_t pred) const {
        uint32_t mask = side() - 1;
        return ((uint32_t(truth) & mask) << bits_ | (uint32_t(pred) & mask)) * lanes_;
    }

    VECTORISED void find_places(const int64_t* truth, const int64_t* pred, size_t count,
                                uint32_t* __restrict places) const {
        for (size_t i = 0; i < count; ++i)
            places[i] = place(truth[i], pred[i]) + (uint32_t(i) & (lanes_ - 1));
    }

    std::vector<Cell> cells_;
    int bits_ = 0;
    // Neighbouring rows add to separate copies of a cell, so that none waits for the last.
    uint32_t lanes_ = 1;
};

// The table is empty when the values span more than `max_span`. Counts ignore `weights`.
template <class Cell>
PairTable<Cell> count_pairs(const Column& truth, const Column& pred, const Column& weights,
                            bool squared, size_t max_span, size_t threads) {
    std::vector<PairTable<Cell>> tables(threads);
    std::atomic<bool> too_wide{false};
    auto widen = [&](PairTable<Cell>& table, Range<int64_t> range) {
        range.include(table.range);
        if (range.spans_more_than(max_span)) too_wide = true;
        else table.widen(range);
        return !too_wide;
    };
    run_batches(truth.size, threads, [&](size_t part, size_t start, size_t count) {
        if (too_wide) return;
        alignas(64) int64_t truths[BATCH], preds[BATCH];
        Range<int64_t> range = read_integers(truth, start, count, truths);
        range.include(read_integers(pred, start, count, preds));
        if (!widen(tables[part], range)) return;
        tables[part].add(truths, preds, count, [=](size_t i) {
            // The next batch arrives while this one is counted.
            truth.prefetch(start + BATCH + i);
            pred.prefetch(start + BATCH + i);
            if constexpr (std::is_same_v<Cell, Sum>) {
                const double weight = weights.get<double>(start + i);
                return squared ? weight * weight : weight;
            } else {
                return 1;
            }
        });
    });
    for (size_t part = 1; part < threads; ++part)
        if (tables[part].span() && widen(tables[0], tables[part].range))
            tables[0].add(tables[part]);
    return too_wide ? PairTable<Cell>() : std::move(tables[0]);
}
