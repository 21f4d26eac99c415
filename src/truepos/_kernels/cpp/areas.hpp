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
    // For counts: each class's sum of squared deviations of its placements within these rows.
    double positive_scatter = 0, negative_scatter = 0;

    // Adds rows that score below all so far, given the results of the pairs among them.
    void append(double positive, double negative, double won_within, double lost_within) {
        won += negative * double(positives) + won_within;
        lost += positive * double(negatives) + lost_within;
        positives += positive;
        negatives += negative;
    }
};

// Counts need no tallies: in order of score, each row loses to the other class's rows above it.
// That number, a tie counting half, is the row's placement. They are doubled here, to be whole.
struct PairCount {
    static constexpr uint64_t MOST_ROWS = 1 << 20;  // Past this, the sums of squares overflow.
    uint64_t positives = 0, negatives = 0, won = 0, positive_squares = 0, negative_squares = 0;
    uint64_t positives_above = 0, negatives_above = 0;

    void add(bool has_new_score, uint64_t positive) {
        end_score(0 - uint64_t{has_new_score});
        positives += positive;
        negatives += 1 - positive;
    }

    Contest<0> contest() {
        end_score(UINT64_MAX);
        uint64_t lost = 2 * positives * negatives - won;
        return {double(positives), double(negatives), 0.5 * double(won), 0.5 * double(lost),
                scatter(positives, lost, positive_squares),
                scatter(negatives, won, negative_squares)};
    }

private:
    // Places the rows of the last score, unless `mask` is 0. Ties come at random: no branch.
    void end_score(uint64_t mask) {
        uint64_t tied_positives = (positives - positives_above) & mask;
        uint64_t tied_negatives = (negatives - negatives_above) & mask;
        uint64_t of_positive = negatives + negatives_above;
        uint64_t of_negative = positives + positives_above;
        won += tied_negatives * of_negative;
        negative_squares += tied_negatives * of_negative * of_negative;
        positive_squares += tied_positives * of_positive * of_positive;
        positives_above += tied_positives;
        negatives_above += tied_negatives;
    }

    // The whole part of the mean is taken out in integers, which lose no digit.
    double scatter(uint64_t rows, uint64_t sum, uint64_t squares) const {
        if (positives + negatives > MOST_ROWS) return NAN;
        if (rows == 0) return 0;
        uint64_t whole = sum / rows, rest = sum % rows;
        return (double(squares - whole * (sum + rest)) - double(rest * rest) / double(rows)) / 4;
    }
};

// Where no positive ties with a negative, the k-th positive, at index i, has i - k negatives
// above it. So sums of i, of its square, and of the squared count of positives so far tell all.
template <class Key>
VECTORISED std::optional<PairCount> count_untied(Span<Row<Key, 0>> rows) {
    uint64_t indices = 0, index_squares = 0, ties = 0;
    for (size_t i = 1; i < rows.size; ++i) {
        uint64_t index = i & (0 - uint64_t{rows.data[i].tagged & 1});
        indices += index;
        index_squares += uint64_t{uint32_t(index)} * uint32_t(index);
        ties += (rows.data[i].tagged ^ rows.data[i - 1].tagged) == 1;
    }
    if (ties) return std::nullopt;
    uint64_t positives = 0, count_squares = 0;
    for (const auto& row : rows) {
        count_squares += positives * positives;
        positives += row.tagged & 1;
    }
    uint64_t negatives = rows.size - positives, sum_k = positives * (positives - 1) / 2;
    uint64_t sum_k_squared = sum_k * (2 * positives - 1) / 3, lost = indices - sum_k;
    uint64_t negative_squares = count_squares - sum_k_squared;
    uint64_t twice_products = negatives * positives * positives - lost - negative_squares;
    uint64_t positive_squares = index_squares - twice_products - sum_k_squared;
    return PairCount{positives, negatives, 2 * (positives * negatives - lost),
                     4 * positive_squares, 4 * negative_squares, positives, negatives};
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
    // Past this, several threads dealing are as quick.
    if (input.scores.size > PairCount::MOST_ROWS) return std::nullopt;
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
    Contest<0> contest = count.contest();
    if (rises) std::swap(contest.won, contest.lost);
    return contest;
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

// DeLong's variance of the area. NaN when a class has under two rows, or a range too many.
inline double delong_variance(const std::vector<Contest<0>>& parts, const Contest<1>& all) {
    double positives = double(all.positives), negatives = double(all.negatives);
    if (positives < 2 || negatives < 2) return NAN;
    double of_positives = 0, of_negatives = 0, positives_above = 0, negatives_above = 0;
    auto between = [](double rows, double sum, double offset) {
        return rows == 0 ? 0 : (sum + rows * offset) * (sum + rows * offset) / rows;
    };
    for (const Contest<0>& part : parts) {
        double lead = negatives_above - double(all.lost) / positives;
        of_positives += part.positive_scatter + between(part.positives, part.lost, lead);
        lead = positives_above - double(all.won) / negatives;
        of_negatives += part.negative_scatter + between(part.negatives, part.won, lead);
        positives_above += part.positives;
        negatives_above += part.negatives;
    }
    of_positives /= (positives - 1) * negatives;
    of_negatives /= (negatives - 1) * positives;
    return (of_positives + of_negatives) / (positives * negatives);
}

// The area and, without weights, its variance. The area is NaN when a class has no weight, and
// infinite when the weights are too large or small to multiply.
template <class Key, int N>
std::pair<double, double> roc_area(const ScoredRows& input, size_t threads) {
    const std::vector<Contest<N>> parts = contests_by_range<Key, N>(input, threads);
    Contest<1> all;
    for (const Contest<N>& part : parts)
        all.append(double(part.positives), double(part.negatives), double(part.won),
                   double(part.lost));
    if (double(all.positives) == 0 || double(all.negatives) == 0) return {NAN, NAN};
    double pairs = std::abs(double(all.positives) * double(all.negatives)), variance = NAN;
    if (!(pairs > 1e-250 && pairs < 1e250)) return {INFINITY, NAN};
    if constexpr (N == 0) variance = delong_variance(parts, all);
    // Dividing by the product of the totals could round to just over 1.
    return {double(all.won) / (double(all.won) + double(all.lost)), variance};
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
