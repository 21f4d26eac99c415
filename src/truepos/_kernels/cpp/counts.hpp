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

// allocate(length) gives the columns to fill: the scores, then each amount's two totals.
template <class Key, int N, class Allocate>
void count_scores(const ScoredRows& input, size_t threads, Allocate allocate) {
    Buckets<Key, N> buckets(input, threads);
    const std::vector<size_t> starts = sort_buckets(buckets, threads);
    const std::vector<Column> out = allocate(starts.back());
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t worker) {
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

// Each row's amount is its own number. allocate(length) gives the column for the distinct scores.
template <class Key, class Allocate>
void rank_scores(ScoredRows input, ptrdiff_t* places, size_t threads, Allocate allocate) {
    input.keeps_ties = true;
    Buckets<Key, 1> buckets(input, threads);
    const std::vector<size_t> starts = sort_buckets(buckets, threads);
    const Column distinct = allocate(starts.back())[0];
    run_stretches(buckets.size(), threads, [&](size_t bucket, size_t) {
        Key top_bit = buckets.splitters.first_key(bucket) & TOP_BIT<Key>, last = TOP_BIT<Key>;
        size_t seen = starts[bucket];
        buckets.each_block(bucket, [&](const Row<Key, 1>* rows, size_t count) {
            for (size_t i = 0; i < count; ++i) {
                seen += key_of(rows[i]) != last;
                last = key_of(rows[i]);
                write_score(distinct, seen - 1, last | top_bit);
                places[static_cast<ptrdiff_t>(rows[i].amounts[0])] = ptrdiff_t(seen - 1);
            }
        });
    });
}
