// Every distinct score with its totals.
#pragma once

#include <tuple>

#include "buckets.hpp"

struct SortedBuckets {
    // The number of distinct scores before each bucket, and in all.
    std::vector<size_t> starts;
    // No score has more rows than this.
    size_t longest_tie;
};

// sort(bucket, worker) gives a bucket's distinct scores and its longest tie.
template <class Sort>
SortedBuckets sort_buckets(size_t buckets, size_t threads, Sort sort) {
    std::vector<size_t> starts(buckets + 1), ties(buckets);
    run_tasks(buckets, threads, [&](size_t bucket, size_t worker) {
        std::tie(starts[bucket + 1], ties[bucket]) = sort(bucket, worker);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return {starts, *std::max_element(ties.begin(), ties.end())};
}

// Writes a sorted bucket's scores and counts from `start` on. Ties come at random, so this has no
// branch: a score's counts are overwritten until they are complete.
template <class Key, class Sorted>
void write_counts(const Sorted& buckets, size_t bucket, const std::vector<Column>& out,
                  size_t start) {
    const Key top_bit = buckets.splitters.first_key(bucket) & TOP_BIT<Key>;
    const Column scores = out[0];
    auto write = [&](auto bits, auto* positives, auto* negatives) {
        using Count = std::remove_pointer_t<decltype(positives)>;
        Key last = TOP_BIT<Key>;
        size_t index = start - 1;
        uint64_t found = 0, all = 0;
        buckets.each_block(bucket, [&, scores](const Row<Key, 0>* rows, size_t count) {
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
    buckets.fill(0, buckets.size());
    const SortedBuckets sorted = sort_buckets(
        buckets.size(), threads,
        [&](size_t bucket, size_t worker) { return buckets.sort(bucket, worker); });
    const std::vector<Column> out = allocate(sorted.starts.back(), sorted.longest_tie);
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        if constexpr (N == 0)
            if (!buckets.splitters.has_one_key(bucket))
                return write_counts<Key>(buckets, bucket, out, sorted.starts[bucket]);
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
