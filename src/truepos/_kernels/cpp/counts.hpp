// Every distinct score with its totals or its rows.
#pragma once

#include <tuple>

#include "buckets.hpp"

struct SortedBuckets {
    // The number of distinct scores before each bucket, and in all.
    std::vector<size_t> starts;
    // No score has more rows than this.
    size_t longest_tie;
};

template <class Key, int N>
SortedBuckets sort_buckets(Buckets<Key, N>& buckets, size_t threads) {
    buckets.fill(0, buckets.size());
    std::vector<size_t> starts(buckets.size() + 1), ties(buckets.size());
    run_tasks(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        std::tie(starts[bucket + 1], ties[bucket]) = buckets.sort(bucket, worker);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return {starts, *std::max_element(ties.begin(), ties.end())};
}

// Writes a sorted bucket's scores and counts from `start` on. Ties come at random, so this has no
// branch: a score's counts are overwritten until they are complete.
template <class Key, int N>
void write_counts(const Buckets<Key, N>& buckets, size_t bucket, const std::vector<Column>& out,
                  size_t start) {
    const Key top_bit = buckets.splitters.first_key(bucket) & TOP_BIT<Key>;
    const Column scores = out[0];
    auto write = [&](auto bits, auto* positives, auto* negatives) {
        using Count = std::remove_pointer_t<decltype(positives)>;
        Key last = TOP_BIT<Key>;
        size_t index = start - 1;
        uint64_t found = 0, all = 0;
        buckets.each_block(bucket, [&, scores](const Row<Key, N>* rows, size_t count) {
            for (size_t i = 0; i < count; ++i) {
                const Key tagged = rows[i].tagged;
                uint64_t tied = std::exchange(last, tagged >> 1) == tagged >> 1;
                found = (found & (0 - tied)) + (tagged & 1);
                all = (all & (0 - tied)) + 1;
                index += static_cast<size_t>(1 - tied);
                auto key = static_cast<decltype(bits)>(last | top_bit);
                scores.set(index, score_bits(key, scores.kind));
                positives[index] = static_cast<Count>(found);
                negatives[index] = static_cast<Count>(all - found);
            }
        });
    };
    scores.with_bits([&](auto bits) {
        if constexpr ((sizeof(bits) == 8) == (sizeof(Key) == 8))
            out[1].with_bits([&](auto zero) {
                using Count = decltype(zero);
                write(bits, reinterpret_cast<Count*>(out[1].data),
                      reinterpret_cast<Count*>(out[2].data));
            });
    });
}

template <class Amount>
void write_total(const Column& totals, size_t row, Amount total) {
    if constexpr (std::is_floating_point_v<Amount>) totals.set(row, total);
    else totals.with_bits([&](auto zero) { totals.set(row, static_cast<decltype(zero)>(total)); });
}

// allocate(length, longest tie) gives the columns to fill: the scores, then each amount's two
// totals, or else two counts of any width that holds the tie.
template <class Key, int N, class Allocate>
void count_scores(const ScoredRows& input, size_t threads, Allocate allocate) {
    Buckets<Key, N> buckets(input, threads);
    const SortedBuckets sorted = sort_buckets(buckets, threads);
    const std::vector<Column> out = allocate(sorted.starts.back(), sorted.longest_tie);
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        if constexpr (N == 0)
            if (!buckets.splitters.has_one_key(bucket))
                return write_counts(buckets, bucket, out, sorted.starts[bucket]);
        auto tallies = buckets.tallies(bucket, worker);
        const Column scores = out[0];
        size_t row = sorted.starts[bucket];
        for (const auto& tally : tallies) write_score(scores, row++, tally.key);
        for (int column = 0; column < Totals<N>::COLUMNS; ++column) {
            const Column positives = out[1 + 2 * column], negatives = out[2 + 2 * column];
            row = sorted.starts[bucket];
            for (const auto& tally : tallies) {
                write_total(positives, row, tally.positive[column]);
                write_total(negatives, row++, tally.negative[column]);
            }
        }
    });
}

// Counts the scores likewise. It also fills `order` with the rows from the highest score down, and
// `cells` with twice the rank of each one's score, plus 1 for a negative.
template <class Key, class Index, class Allocate>
void order_rows(ScoredRows input, Index* order, Index* cells, size_t threads, Allocate allocate) {
    input.is_numbered = true;
    Buckets<Key, 1> buckets(input, threads);
    const SortedBuckets sorted = sort_buckets(buckets, threads);
    std::vector<size_t> firsts(buckets.size() + 1);
    for (size_t bucket = 0; bucket < buckets.size(); ++bucket)
        firsts[bucket + 1] = firsts[bucket] + buckets.stored(bucket);
    const std::vector<Column> out = allocate(sorted.starts.back(), sorted.longest_tie);
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t) {
        write_counts(buckets, bucket, out, sorted.starts[bucket]);
        Key last = TOP_BIT<Key>;
        size_t index = firsts[bucket], seen = sorted.starts[bucket];
        buckets.each_block(bucket, [&](const Row<Key, 1>* rows, size_t count) {
            for (size_t i = 0; i < count; ++i) {
                const Row<Key, 1> row = rows[i];
                seen += std::exchange(last, key_of(row)) != key_of(row);
                order[index] = static_cast<Index>(row.amounts[0]);
                cells[index++] = static_cast<Index>(2 * seen - 1 - (row.tagged & 1));
            }
        });
    });
}
