// Every distinct score with its totals or its rows.
#pragma once

#include "buckets.hpp"

// Sorts every bucket, and gives the number of distinct scores before each and in all.
template <class Key, int N>
std::vector<size_t> sort_buckets(Buckets<Key, N>& buckets, size_t threads) {
    buckets.fill(0, buckets.size());
    std::vector<size_t> starts(buckets.size() + 1);
    run_tasks(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        starts[bucket + 1] = buckets.sort(bucket, worker);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

// Writes a sorted bucket's scores and counts from `start` on. Ties come at random, so this has no
// branch: a score's counts are overwritten until they are complete.
template <class Key>
void write_counts(const Buckets<Key, 0>& buckets, size_t bucket, const std::vector<Column>& out,
                  size_t start) {
    const Key top_bit = buckets.splitters.first_key(bucket) & TOP_BIT<Key>;
    const Column scores = out[0], positives = out[1], negatives = out[2];
    scores.with_bits([&](auto zero) {
        Key last = TOP_BIT<Key>;
        size_t index = start - 1;
        int64_t found = 0, all = 0;
        buckets.each_block(bucket, [&](const Row<Key, 0>* rows, size_t count) {
            for (size_t i = 0; i < count; ++i) {
                const Row<Key, 0> row = rows[i];
                int64_t tied = std::exchange(last, key_of(row)) == key_of(row);
                found = (found & -tied) + static_cast<int64_t>(row.tagged & 1);
                all = (all & -tied) + 1;
                index += static_cast<size_t>(1 - tied);
                auto key = static_cast<decltype(zero)>(last | top_bit);
                scores.set(index, score_bits(key, scores.kind));
                positives.set(index, found);
                negatives.set(index, all - found);
            }
        });
    });
}

// allocate(length) gives the columns to fill: the scores, then each amount's two totals.
template <class Key, int N, class Allocate>
void count_scores(const ScoredRows& input, size_t threads, Allocate allocate) {
    Buckets<Key, N> buckets(input, threads);
    const std::vector<size_t> starts = sort_buckets(buckets, threads);
    const std::vector<Column> out = allocate(starts.back());
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        if constexpr (N == 0)
            if (!buckets.splitters.has_one_key(bucket))
                return write_counts(buckets, bucket, out, starts[bucket]);
        auto tallies = buckets.tallies(bucket, worker);
        const Column scores = out[0];
        size_t row = starts[bucket];
        for (const auto& tally : tallies) write_score(scores, row++, tally.key);
        for (int column = 0; column < Totals<N>::COLUMNS; ++column) {
            const Column positives = out[1 + 2 * column], negatives = out[2 + 2 * column];
            row = starts[bucket];
            for (const auto& tally : tallies) {
                positives.set(row, tally.positive[column]);
                negatives.set(row++, tally.negative[column]);
            }
        }
    });
}

// Fills `order` with the rows from the highest score down, and `cells` with twice the rank of each
// one's score, plus 1 for a negative. allocate(length) gives the column for the distinct scores.
template <class Key, class Allocate>
void order_rows(ScoredRows input, const Column order, const Column cells, size_t threads,
                Allocate allocate) {
    input.is_numbered = true;
    Buckets<Key, 1> buckets(input, threads);
    buckets.fill(0, buckets.size());
    std::vector<size_t> firsts(buckets.size() + 1), starts(firsts);
    for (size_t bucket = 0; bucket < buckets.size(); ++bucket)
        firsts[bucket + 1] = firsts[bucket] + buckets.stored(bucket);
    auto with_index_type = [&](auto run) { order.width == 4 ? run(int32_t{}) : run(int64_t{}); };

    // Ranks start from 0 in each bucket, until the earlier buckets' distinct scores are known.
    Buffer<Key> keys;
    keys.reserve(input.scores.size + 1);
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        const Span<Row<Key, 1>> rows = buckets.sorted_rows(bucket, worker);
        with_index_type([&](auto zero) {
            using Index = decltype(zero);
            Key last = TOP_BIT<Key>, *distinct = keys.data() + firsts[bucket];
            size_t index = firsts[bucket], seen = 0;
            for (const auto& row : rows) {
                seen += key_of(row) != last;
                distinct[seen - 1] = last = key_of(row);
                order.set(index, static_cast<Index>(row.amounts[0]));
                cells.set(index++, static_cast<Index>(2 * seen - 1 - (row.tagged & 1)));
            }
            starts[bucket + 1] = seen;
        });
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const Column distinct = allocate(starts.back())[0];
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t) {
        const size_t first = firsts[bucket], end = firsts[bucket + 1], start = starts[bucket];
        const Key top_bit = buckets.splitters.first_key(bucket) & TOP_BIT<Key>;
        for (size_t i = 0; i < starts[bucket + 1] - start; ++i)
            write_score(distinct, start + i, keys.data()[first + i] | top_bit);
        with_index_type([&](auto zero) {
            auto* own = reinterpret_cast<decltype(zero)*>(cells.data);
            for (size_t i = first; i < end; ++i) own[i] += static_cast<decltype(zero)>(2 * start);
        });
    });
}
