// Sorts rows with their numbers. They are dealt straight into the outputs, since a first pass has
// counted each bucket's rows, and so the sort needs no memory of its own.
#pragma once

#include <stdexcept>

#include "counts.hpp"

// Rows as two arrays: their tagged keys, and their numbers.
template <class Key, class Index>
class NumberedRows {
public:
    NumberedRows(const ScoredRows& input, Key* keys, Index* order, size_t threads)
        : splitters(input.scores), firsts_(splitters.size() + 1), keys_(keys), order_(order) {
        deal(input, threads);
    }

    const Splitters<Key> splitters;

    // One worker's room for sorting.
    struct Bench {
        Buffer<Row<Key, 1>> rows, spare;
    };

    // Sorts a bucket, with the positives first among equal scores. It gives the number of distinct
    // scores, and the most rows that one has.
    std::pair<size_t, size_t> sort(size_t bucket, Bench& bench) {
        const size_t count = firsts_[bucket + 1] - firsts_[bucket];
        Key* keys = keys_ + firsts_[bucket];
        Index* order = order_ + firsts_[bucket];
        if (!splitters.has_one_key(bucket)) {
            Row<Key, 1>* rows = bench.rows.reserve(count);
            for (size_t i = 0; i < count; ++i) rows[i] = {keys[i], {double(order[i])}};
            sort_rows(rows, bench.spare.reserve(count), count);
            for (size_t i = 0; i < count; ++i) {
                keys[i] = rows[i].tagged;
                order[i] = static_cast<Index>(rows[i].amounts[0]);
            }
        }
        size_t distinct = 0, longest = 0;
        for (size_t start = 0, end = 0; start < count; start = end, ++distinct) {
            while (++end < count && keys[end] >> 1 == keys[start] >> 1) {}
            if (end - start > 1) positives_first(keys + start, order + start, end - start);
            longest = std::max(longest, end - start);
        }
        return {distinct, longest};
    }

    // Gives a bucket's keys as `Buckets` gives its rows.
    template <class Visit>
    void each_block(size_t bucket, Visit visit) const {
        Row<Key, 0> rows[BATCH];
        for (size_t start = firsts_[bucket]; start < firsts_[bucket + 1]; start += BATCH) {
            const size_t count = std::min(BATCH, firsts_[bucket + 1] - start);
            std::memcpy(rows, keys_ + start, count * sizeof(Key));
            visit(rows, count);
        }
    }

private:
    void deal(const ScoredRows& input, size_t threads) {
        constexpr size_t PADDING = 16;  // Keeps the threads' counters on separate cache lines.
        const size_t size = splitters.size(), total = input.scores.size;
        std::vector<std::vector<size_t>> counters(threads, std::vector<size_t>(size + PADDING));
        auto each_batch = [&](auto visit) {
            run_batches(total, threads, [&](size_t part, size_t start, size_t count) {
                alignas(64) Key keys[BATCH];
                alignas(64) uint32_t buckets[BATCH];
                read_keys(input.scores, start, count, keys);
                splitters.find(keys, count, buckets);
                visit(start, count, keys, buckets, counters[part].data());
            });
        };
        each_batch([](size_t, size_t count, const Key*, const uint32_t* buckets, size_t* counter) {
            for (size_t i = 0; i < count; ++i) ++counter[buckets[i]];
        });
        for (size_t bucket = 0; bucket < size; ++bucket) {
            size_t& next = firsts_[bucket + 1] = firsts_[bucket];
            for (auto& part : counters) next += std::exchange(part[bucket], next);
        }
        each_batch([&, tagged = keys_, order = order_](size_t start, size_t count, const Key* keys,
                                                       const uint32_t* buckets, size_t* counter) {
            alignas(64) Row<Key, 0> rows[BATCH];
            read_rows(input, start, count, keys, rows);
            for (size_t i = 0; i < count; ++i) {
                const size_t place = counter[buckets[i]]++;
                if (place >= total)
                    throw std::invalid_argument("the scores changed while they were read");
                tagged[place] = rows[i].tagged;
                order[place] = static_cast<Index>(start + i);
                prefetch(tagged + place, 64);
                prefetch(order + place, 64);
            }
        });
    }

    // The classes come at random, so this swaps every row, and has no branch.
    static void positives_first(Key* keys, Index* order, size_t count) {
        for (size_t i = 0, positives = 0; i < count; ++i) {
            std::swap(keys[i], keys[positives]);
            std::swap(order[i], order[positives]);
            positives += keys[positives] & 1;
        }
    }

    std::vector<size_t> firsts_;
    Key* keys_;
    Index* order_;
};

// Counts the scores as `count_scores` does, and fills `order` with the rows from the highest score
// down. `keys` is room for each row's key. If no rows tie, it may be allocated as the scores too.
template <class Key, class Index, class Allocate>
void order_rows(const ScoredRows& input, Key* keys, Index* order, size_t threads,
                Allocate allocate) {
    NumberedRows<Key, Index> rows(input, keys, order, threads);
    const size_t size = rows.splitters.size();
    std::vector<typename NumberedRows<Key, Index>::Bench> benches(threads);
    const SortedBuckets sorted = sort_buckets(size, threads, [&](size_t bucket, size_t worker) {
        return rows.sort(bucket, benches[worker]);
    });
    const std::vector<Column> out = allocate(sorted.starts.back(), sorted.longest_tie);
    run_stretches(size, threads, [&](size_t bucket, size_t) {
        write_counts<Key>(rows, bucket, out, sorted.starts[bucket]);
    });
}
