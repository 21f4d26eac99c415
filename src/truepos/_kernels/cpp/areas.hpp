// The two areas, folded from each bucket's tallies without keeping them.
#pragma once

#include <cmath>
#include <optional>

#include "buckets.hpp"

// Sums of counts are exact in a plain double.
template <int N>
using Running = std::conditional_t<N == 0, double, Sum>;

// Calls use(first, end) for runs of buckets, in order. Large weighted input takes several runs,
// so that the stored rows never need more memory than the keys alone would.
template <class Key, int N, class Use>
void each_run(Buckets<Key, N>& buckets, size_t rows, Use use) {
    constexpr size_t FEW_ROWS = 1 << 21, PARTS = sizeof(Row<Key, N>) / sizeof(Key);
    std::vector<size_t> cuts = {0, buckets.size()};
    if (PARTS > 1 && rows > FEW_ROWS) cuts = buckets.splitters.cuts(PARTS);
    for (size_t run = 0; run + 1 < cuts.size(); ++run) {
        buckets.fill(cuts[run], cuts[run + 1]);
        use(cuts[run], cuts[run + 1]);
    }
}

// The (positive, negative) pairs in the right and the wrong order; a tie is half of each.
template <int N>
struct Contest {
    Running<N> positives{}, negatives{}, won{}, lost{};

    // Adds rows that score below all so far, given the results of the pairs among them.
    void append(double positive, double negative, double won_within, double lost_within) {
        won += negative * double(positives) + won_within;
        lost += positive * double(negatives) + lost_within;
        positives += positive;
        negatives += negative;
    }
};

// Counts need no tallies: in order of score, each row loses to the other class's rows above it.
struct PairCount {
    uint64_t rows = 0, positives = 0, above = 0, positives_above = 0, won = 0, lost = 0;

    void add(bool has_new_score, uint64_t positive) {
        uint64_t is_new = 0 - uint64_t{has_new_score}, is_positive = 0 - positive;
        above = std::max(above, rows++ & is_new);
        positives_above = std::max(positives_above, positives & is_new);
        won += positives_above & ~is_positive;
        lost += (above - positives_above) & is_positive;
        positives += positive;
    }

    Contest<0> contest() const {
        uint64_t negatives = rows - positives;
        double half = 0.5 * double(positives * negatives - won - lost);
        return {double(positives), double(negatives), double(won) + half, double(lost) + half};
    }
};

// Where no positive ties with a negative, the sum of the positives' places tells all.
template <class Key>
VECTORISED std::optional<PairCount> count_untied(Span<Row<Key, 0>> rows) {
    uint64_t positives = rows.size ? rows.data[0].tagged & 1 : 0, places = 0, ties = 0;
    for (size_t i = 1; i < rows.size; ++i) {
        uint64_t is_positive = rows.data[i].tagged & 1;
        positives += is_positive;
        places += i & (0 - is_positive);
        ties += (rows.data[i].tagged ^ rows.data[i - 1].tagged) == 1;
    }
    if (ties) return std::nullopt;
    uint64_t lost = places - positives * (positives - 1) / 2;
    return PairCount{rows.size, positives, 0, 0, positives * (rows.size - positives) - lost, lost};
}

template <class Key>
Contest<0> count_contest(Span<Row<Key, 0>> rows) {
    if (auto untied = count_untied(rows)) return untied->contest();
    PairCount count;
    Key last = 0;
    for (const auto& row : rows)
        count.add(std::exchange(last, key_of(row)) != key_of(row), row.tagged & 1);
    return count.contest();
}

// Rows that already rise or fall are counted as they are read. Others are given up on at once.
template <class Key>
std::optional<Contest<0>> presorted_contest(const ScoredRows& input) {
    constexpr size_t MOST_ROWS = 1 << 20;  // Past this, several threads dealing are as quick.
    if (input.scores.size > MOST_ROWS) return std::nullopt;
    alignas(64) Key keys[BATCH];
    const Column positive = input.positive;
    PairCount count;
    Key last = 0;
    bool rises = false, falls = false;
    for (size_t start = 0; start < input.scores.size; start += BATCH) {
        size_t size = std::min(BATCH, input.scores.size - start);
        read_keys(input.scores, start, size, keys);
        if (start == 0) last = keys[0];
        for (size_t i = 0; i < size; last = keys[i++]) {
            rises |= keys[i] < last;
            falls |= keys[i] > last;
            if (rises && falls) return std::nullopt;
            count.add(keys[i] != last, positive.get<uint8_t>(start + i) != 0);
        }
    }
    if (rises) std::swap(count.won, count.lost);
    return count.contest();
}

template <class Key, int N>
Contest<N> contest_within(Buckets<Key, N>& buckets, size_t bucket, size_t worker) {
    if constexpr (N == 0)
        if (!buckets.splitters.has_one_key(bucket))
            return count_contest(buckets.sorted_rows(bucket, worker));
    Contest<N> contest;
    for (const auto& tally : buckets.tallies(bucket, worker)) {
        double positive = double(tally.positive[0]), negative = double(tally.negative[0]);
        double half = 0.5 * positive * negative;
        contest.append(positive, negative, half, half);
    }
    return contest;
}

// The contests within ranges of scores, from the highest down.
template <class Key, int N>
std::vector<Contest<N>> contests_by_range(const ScoredRows& input, size_t threads) {
    if constexpr (N == 0)
        if (auto whole = presorted_contest<Key>(input)) return {*whole};
    Buckets<Key, N> buckets(input, threads);
    std::vector<Contest<N>> contests(buckets.size());
    each_run(buckets, input.scores.size, [&](size_t first, size_t end) {
        run_tasks(end - first, threads, [&](size_t task, size_t worker) {
            contests[first + task] = contest_within(buckets, first + task, worker);
        });
    });
    return contests;
}

// NaN when a class has no weight; infinite when the weights are too large or small to multiply.
template <class Key, int N>
double roc_area(const ScoredRows& input, size_t threads) {
    Contest<1> all;
    for (const Contest<N>& part : contests_by_range<Key, N>(input, threads))
        all.append(double(part.positives), double(part.negatives), double(part.won),
                   double(part.lost));
    if (double(all.positives) == 0 || double(all.negatives) == 0) return NAN;
    double pairs = std::abs(double(all.positives) * double(all.negatives));
    if (!(pairs > 1e-250 && pairs < 1e250)) return INFINITY;
    // Dividing by the product of the totals could round to just over 1.
    return double(all.won) / (double(all.won) + double(all.lost));
}

template <class Key, int N>
double precision_area(const ScoredRows& input, size_t threads) {
    Buckets<Key, N> buckets(input, threads);
    std::vector<Totals<N>> above(buckets.size() + 1);
    std::vector<Sum> precisions(buckets.size()), positives(buckets.size());
    each_run(buckets, input.scores.size, [&](size_t first, size_t end) {
        run_tasks(end - first, threads, [&](size_t task, size_t) {
            above[first + task + 1] = buckets.totals(first + task);
        });
        for (size_t bucket = first; bucket < end; ++bucket) above[bucket + 1].add(above[bucket]);
        run_tasks(end - first, threads, [&](size_t task, size_t worker) {
            size_t bucket = first + task;
            auto tp = above[bucket].positive[0], fp = above[bucket].negative[0];
            Sum precision;
            Running<N> found{};
            for (const auto& tally : buckets.tallies(bucket, worker)) {
                tp += tally.positive[0];
                fp += tally.negative[0];
                double positive = double(tally.positive[0]), flagged = double(tp) + double(fp);
                precision += positive * (double(tp) / (flagged == 0 ? 1 : flagged));
                found += positive;
            }
            precisions[bucket] = precision;
            positives[bucket] += found;
        });
    });
    // Both sums take the same terms in the same order for a perfect ranking, which so gives 1.
    Sum precision, found;
    for (const Sum& part : precisions) precision += part;
    for (const Sum& part : positives) found += part;
    return double(found) == 0 ? NAN : double(precision) / double(found);
}
