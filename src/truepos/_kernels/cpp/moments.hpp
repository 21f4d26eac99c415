// Sums over one block of a tally, a chunk at a time. moments.py defines each of them.
#pragma once

#include <array>

#include "column.hpp"
#include "elementary.hpp"

// Chunks stay in the first cache. Sums run in LANES fixed strands, whatever the vectors' width.
constexpr size_t CHUNK = 512, LANES = 8;

struct TallyBlock {
    Column scores, weights[2], squares[2];  // Positives, then negatives.
    bool has_squares;
};

// Floats of 32 or 64 bits, or counts of any width.
VECTORISED inline void read_doubles(const Column& column, size_t start, size_t count, double* out) {
    auto widen = [](auto value) { return static_cast<double>(value); };
    const bool is_float = column.kind == Kind::Float;
    if (is_float && column.width == 4) column.read<float>(start, count, out, widen);
    else if (is_float) column.read<double>(start, count, out, widen);
    else if (column.width == 1) column.read<uint8_t>(start, count, out, widen);
    else if (column.width == 2) column.read<uint16_t>(start, count, out, widen);
    else if (column.width == 4) column.read<uint32_t>(start, count, out, small_to_double);
    else
        column.read<uint64_t>(start, count, out, [](uint64_t value) {
            return small_to_double(value >> 32) * 0x1p32 + small_to_double(value & 0xFFFFFFFF);
        });
}

// Some scores of a block as doubles, padded to whole lanes by weightless copies of the last.
struct Chunk {
    alignas(64) double scores[CHUNK], weights[2][CHUNK], own_squares[2][CHUNK];
    const double* squares[2];
    size_t size;

    void read(const TallyBlock& block, size_t start, size_t end) {
        size_t count = std::min(CHUNK, end - start);
        size = (count + LANES - 1) / LANES * LANES;
        read_doubles(block.scores, start, count, scores);
        std::fill(scores + count, scores + size, scores[count - 1]);
        for (int side = 0; side < 2; ++side) {
            read_amounts(block.weights[side], start, count, weights[side]);
            if (block.has_squares)
                read_amounts(block.squares[side], start, count, own_squares[side]);
            squares[side] = block.has_squares ? own_squares[side] : weights[side];
        }
    }

private:
    void read_amounts(const Column& column, size_t start, size_t count, double* out) const {
        read_doubles(column, start, count, out);
        std::fill(out + count, out + size, 0.0);
    }
};

// The totals of terms(i), an array of N, for i below `size`.
template <size_t N, class Terms>
std::array<double, N> add_up(size_t size, Terms terms) {
    double strands[N][LANES] = {};
    for (size_t start = 0; start < size; start += LANES) {
        KEEP_LOOP
        for (size_t lane = 0; lane < LANES; ++lane) {
            const std::array<double, N> own = terms(start + lane);
            for (size_t k = 0; k < N; ++k) strands[k][lane] += own[k];
        }
    }
    std::array<double, N> totals;
    for (size_t k = 0; k < N; ++k) {
        const double* s = strands[k];
        totals[k] = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
    }
    return totals;
}

// Of one class's values, about their mean so far, so that no large sums are ever subtracted.
struct Moments {
    double weight, total, scatter, powers[5];

    // The powers above HIGHEST, which is 2 or 4, stay 0.
    template <int HIGHEST>
    void add(const Chunk& chunk, int side, const double* values) {
        const double *weights = chunk.weights[side], *squares = chunk.squares[side];
        // An infinite value that no row has must not make the sums NaN.
        auto value = [=](size_t i) {
            double own = values[i];
            return weights[i] > 0 ? own : 0;
        };
        auto [more, sum] = add_up<2>(chunk.size, [=](size_t i) {
            return std::array{weights[i], weights[i] * value(i)};
        });
        if (more == 0) return;
        double mean = (total + sum) / (weight + more);
        if (weight > 0) recentre(total / weight - mean, HIGHEST);
        weight += more;
        total += sum;
        auto sums = add_up<HIGHEST>(chunk.size, [=](size_t i) {
            double d = value(i) - mean, d2 = d * d, s = squares[i], s2 = s * d2;
            if constexpr (HIGHEST == 2) return std::array{s * d, s2};
            else return std::array{s * d, s2, s2 * d, s2 * d2};
        });
        // Counts are their own squares, which spares two sums.
        std::array rest{more, sums[1]};
        if (squares != weights)
            rest = add_up<2>(chunk.size, [=](size_t i) {
                double d = value(i) - mean;
                return std::array{squares[i], weights[i] * (d * d)};
            });
        powers[0] += rest[0];
        scatter += rest[1];
        for (int k = 0; k < HIGHEST; ++k) powers[k + 1] += sums[k];
    }

private:
    // Adds `shift` to every deviation, by the binomial theorem.
    void recentre(double shift, int highest) {
        scatter += weight * shift * shift;
        for (int first = 1; first <= highest; ++first)
            for (int k = highest; k >= first; --k) powers[k] += shift * powers[k - 1];
    }
};

struct RankSums {
    Moments placements[2], precisions[2], ranks[2];
    double precision, influences[2], tp, fp, index;
};

// `above`, `totals` and `shares` are pairs: the positives' and the negatives'.
VECTORISED inline void rank_sums(const TallyBlock& block, const double* above, const double* totals,
                                 const double* shares, RankSums& out) {
    Chunk chunk;
    alignas(64) double tp[CHUNK], fp[CHUNK], first[CHUNK], second[CHUNK], third[CHUNK];
    const double *positives = chunk.weights[0], *negatives = chunk.weights[1];
    const double tp_above = above[0], fp_above = above[1];
    const double all_positives = totals[0], all_negatives = totals[1];
    const double positive_share = shares[0], negative_share = shares[1];
    double found = 0, false_alarms = 0, up = 0, down = 0;
    int64_t widest = -1;
    for (size_t start = 0; start < block.scores.size; start += CHUNK) {
        chunk.read(block, start, block.scores.size);
        const size_t size = chunk.size;
        for (size_t i = 0; i < size; ++i) {
            tp[i] = (found += positives[i]) + tp_above;
            fp[i] = (false_alarms += negatives[i]) + fp_above;
        }

        for (size_t i = 0; i < size; ++i) {
            first[i] = fp[i] - 0.5 * negatives[i];
            second[i] = tp[i] - 0.5 * positives[i];
            third[i] = positive_share * second[i] + negative_share * first[i] - 0.5;
        }
        out.placements[0].add<2>(chunk, 0, first);
        out.placements[1].add<2>(chunk, 1, second);
        for (int side = 0; side < 2; ++side) out.ranks[side].add<2>(chunk, side, third);

        for (size_t i = 0; i < size; ++i) {
            double flagged = tp[i] + fp[i];
            flagged = flagged == 0 ? 1 : flagged;
            third[i] = tp[i] / flagged;
            double share = positives[i] / (flagged * flagged);
            first[i] = share * fp[i];
            second[i] = share * tp[i];
        }
        out.precision += add_up<1>(size, [&](size_t i) {
            return std::array{positives[i] * third[i]};
        })[0];
        for (size_t i = 0; i < size; ++i) {
            double rise = first[i], fall = second[i];
            first[i] = third[i] - up;
            second[i] = -down;
            up += rise;
            down += fall;
        }
        out.precisions[0].add<2>(chunk, 0, first);
        out.precisions[1].add<2>(chunk, 1, second);

        // The bits of numbers with no sign are in the numbers' order, with NaN last.
        alignas(64) int64_t gaps[CHUNK];
        int64_t most = -1;
        for (size_t i = 0; i < size; ++i) {
            gaps[i] = same_bits<int64_t>(tp[i] / all_positives - fp[i] / all_negatives) & INT64_MAX;
            most = gaps[i] > most ? gaps[i] : most;
        }
        if (most > widest) {
            widest = most;
            size_t i = static_cast<size_t>(std::find(gaps, gaps + size, most) - gaps);
            out.tp = tp[i], out.fp = fp[i], out.index = static_cast<double>(start + i);
        }
    }
    out.influences[0] = up, out.influences[1] = down;
}

// Fills a pair of moments with those of the scaled scores in [start, end).
VECTORISED inline void score_moments(const TallyBlock& block, size_t start, size_t end,
                                     double scale, Moments* out) {
    Chunk chunk;
    for (; start < end; start += CHUNK) {
        chunk.read(block, start, end);
        for (size_t i = 0; i < chunk.size; ++i) chunk.scores[i] *= scale;
        for (int side = 0; side < 2; ++side) out[side].add<4>(chunk, side, chunk.scores);
    }
}

VECTORISED inline void surprise_moments(const TallyBlock& block, Moments* out) {
    Chunk chunk;
    alignas(64) double surprises[CHUNK];
    for (size_t start = 0; start < block.scores.size; start += CHUNK) {
        chunk.read(block, start, block.scores.size);
        const double *positives = chunk.weights[0], *negatives = chunk.weights[1];
        int64_t shared = 0;
        for (size_t i = 0; i < chunk.size; ++i) shared |= (positives[i] > 0) & (negatives[i] > 0);
        if (!shared) {  // Each score has one class, and so needs one logarithm.
            for (size_t i = 0; i < chunk.size; ++i)
                surprises[i] = 0 - log_of_either(chunk.scores[i], positives[i] == 0);
            for (int side = 0; side < 2; ++side) out[side].add<2>(chunk, side, surprises);
            continue;
        }
        for (size_t i = 0; i < chunk.size; ++i) surprises[i] = 0 - log_of(chunk.scores[i]);
        out[0].add<2>(chunk, 0, surprises);
        for (size_t i = 0; i < chunk.size; ++i)
            surprises[i] = 0 - log_of_either(chunk.scores[i], true);
        out[1].add<2>(chunk, 1, surprises);
    }
}

// `out` is three rows of zeros, with a column for each run.
VECTORISED inline void pooled_runs(const TallyBlock& block, size_t length, size_t runs,
                                   double* out) {
    alignas(64) double values[CHUNK];
    for (size_t run = 0; run < runs; ++run) {
        const size_t start = run * length, end = std::min(start + length, block.scores.size);
        read_doubles(block.scores, (start + end) / 2, 1, values);
        read_doubles(block.scores, (start + end - 1) / 2, 1, values + 1);
        out[run] = (values[0] + values[1]) / 2;
        for (int side = 0; side < 2; ++side)
            for (size_t first = start; first < end; first += CHUNK) {
                const size_t count = std::min(CHUNK, end - first);
                const size_t size = (count + LANES - 1) / LANES * LANES;
                read_doubles(block.weights[side], first, count, values);
                std::fill(values + count, values + size, 0.0);
                out[(1 + side) * runs + run] +=
                    add_up<1>(size, [&](size_t i) { return std::array{values[i]}; })[0];
            }
    }
}

// Each probability's odds, and 1 as `counted`; but even odds and 0 for a probability of 0 or 1.
inline void odds_of(const double* scores, size_t count, double* __restrict ratios,
                    double* __restrict counted) {
    for (size_t i = 0; i < count; ++i) {
        double score = scores[i];
        counted[i] = (score > 0) & (score < 1) ? 1 : 0;
        double inner = (score > 0) & (score < 1) ? score : 0.5;
        ratios[i] = inner / (1 - inner);
    }
}

// Whether a line in the log odds only multiplies the odds.
inline bool only_multiplies(double intercept, double slope) {
    return slope == 1 && std::abs(intercept) < 700;
}

inline void fitted_odds_against(double intercept, double slope, const double* ratios,
                                const double* odds, size_t count, double* __restrict against) {
    if (only_multiplies(intercept, slope)) {
        const double factor = exp_of(-intercept);
        for (size_t i = 0; i < count; ++i) against[i] = factor / ratios[i];
    } else {
        for (size_t i = 0; i < count; ++i) against[i] = exp_of(-intercept - slope * odds[i]);
    }
}

// For each line, an intercept and a slope, adds its eight sums to `out`.
VECTORISED inline void logistic_sums(const TallyBlock& block, const double* lines, size_t count,
                                     double* out) {
    Chunk chunk;
    alignas(64) double ratios[CHUNK], odds[CHUNK], counted[CHUNK], against[CHUNK];
    for (size_t start = 0; start < block.scores.size; start += CHUNK) {
        chunk.read(block, start, block.scores.size);
        odds_of(chunk.scores, chunk.size, ratios, counted);
        for (size_t i = 0; i < chunk.size; ++i) odds[i] = log_of(ratios[i]);
        for (size_t line = 0; line < count; ++line) {
            const double intercept = lines[2 * line], slope = lines[2 * line + 1];
            fitted_odds_against(intercept, slope, ratios, odds, chunk.size, against);
            const double *positive_squares = chunk.squares[0], *negative_squares = chunk.squares[1];
            auto sums = add_up<8>(chunk.size, [&](size_t i) {
                double p = 1 / (1 + against[i]), q = p < 0.5 ? 1 - p : against[i] * p, x = odds[i];
                double positives = chunk.weights[0][i] * counted[i];
                double negatives = chunk.weights[1][i] * counted[i];
                double gap = positives * q - negatives * p;
                double spread = (positives + negatives) * p * q;
                double noise = positive_squares[i] * q * q + negative_squares[i] * p * p;
                noise *= counted[i];
                return std::array{gap, gap * x, spread, spread * x, spread * x * x,
                                  noise, noise * x, noise * x * x};
            });
            for (size_t k = 0; k < 8; ++k) out[8 * line + k] += sums[k];
        }
    }
}
