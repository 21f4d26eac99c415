// Every distinct score with its totals.
#pragma once

#include "buckets.hpp"

// allocate(length) gives the columns to fill: the scores, then each amount's two totals.
template <class Key, int N, class Allocate>
void count_scores(const ScoredRows& input, size_t threads, Allocate allocate) {
    Buckets<Key, N> buckets(input, threads);
    buckets.fill(0, buckets.size());
    std::vector<size_t> starts(buckets.size() + 1);
    run_tasks(buckets.size(), threads, [&](size_t bucket, size_t worker) {
        starts[bucket + 1] = buckets.sort(bucket, worker);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    const std::vector<Column> out = allocate(starts.back());
    // Neighbouring buckets go to one thread, or two would wait for the same fresh page.
    size_t tasks = std::min(buckets.size(), 4 * threads);
    run_tasks(tasks, threads, [&](size_t task, size_t worker) {
        size_t end = buckets.size() * (task + 1) / tasks;
        for (size_t bucket = buckets.size() * task / tasks; bucket < end; ++bucket) {
            auto tallies = buckets.tallies(bucket, worker, true);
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
        }
    });
}
