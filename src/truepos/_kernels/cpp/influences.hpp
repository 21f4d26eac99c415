// How far a row moves a score metric, and sums of that. influences.py defines each of them.
#pragma once

#include <stdexcept>
#include <vector>

#include "arithmetic.hpp"
#include "moments.hpp"
#include "parallel.hpp"

// Calls fill(scores, truths, count, values) for each chunk of rows. A truth is 1 or 0.
template <class Fill>
void each_chunk(const Column& positive, const Column& scores, double* values, Fill fill) {
    alignas(64) double wide[CHUNK], truths[CHUNK];
    for (size_t start = 0; start < scores.size; start += CHUNK) {
        const size_t count = std::min(CHUNK, scores.size - start);
        read_doubles(scores, start, count, wide);
        positive.read<uint8_t>(start, count, truths,
                               [](uint8_t byte) { return double(int32_t{byte != 0}); });
        fill(wide, truths, count, values + start);
    }
}

struct Polynomial {
    // Three for each class in each piece.
    std::vector<double> coefficients, edges;
    std::array<double, 2> centres;
    double scale;
    bool is_flat;  // Then an infinite score must not be multiplied by 0.
};

VECTORISED inline void form_values(const Polynomial& form, const Column& positive,
                                   const Column& scores, double* values) {
    const double first_centre = form.centres[0], second_centre = form.centres[1];
    const double scale = form.scale, most = form.is_flat ? 0 : INFINITY;
    each_chunk(positive, scores, values, [&](const double* wide, const double* truths, size_t count,
                                             double* __restrict out) {
        std::fill_n(out, count, 0.0);
        // Each piece overwrites the last for the scores that reach it.
        for (size_t piece = 0; piece <= form.edges.size(); ++piece) {
            const double *c = form.coefficients.data() + 6 * piece;
            const double a0 = c[0], a1 = c[1], a2 = c[2], b0 = c[3], b1 = c[4], b2 = c[5];
            const double edge = piece ? form.edges[piece - 1] : -INFINITY;
            for (size_t i = 0; i < count; ++i) {
                const bool is_positive = truths[i] != 0;
                double d = wide[i] * scale - (is_positive ? first_centre : second_centre);
                d = std::abs(d) > most ? 0 : d;
                const double value = horner(d, is_positive ? a0 : b0, is_positive ? a1 : b1,
                                            is_positive ? a2 : b2);
                const double earlier = out[i];
                out[i] = wide[i] >= edge ? value : earlier;
            }
        }
    });
}

struct Surprise {
    double mean, factor, least, most;
};

VECTORISED inline void form_values(const Surprise form, const Column& positive,
                                   const Column& scores, double* values) {
    each_chunk(positive, scores, values, [=](const double* wide, const double* truths, size_t count,
                                             double* __restrict out) {
        for (size_t i = 0; i < count; ++i) {
            double loss = 0 - log_of_either(wide[i], truths[i] == 0);
            loss = loss < form.least ? form.least : loss;
            out[i] = ((loss > form.most ? form.most : loss) - form.mean) * form.factor;
        }
    });
}

struct Residual {
    double intercept, slope, base, lean;
};

VECTORISED inline void form_values(const Residual form, const Column& positive,
                                   const Column& scores, double* values) {
    each_chunk(positive, scores, values, [=](const double* wide, const double* truths, size_t count,
                                             double* __restrict out) {
        alignas(64) double ratios[CHUNK], odds[CHUNK], counted[CHUNK], against[CHUNK];
        odds_of(wide, count, ratios, counted);
        // The intercept's influence needs no logarithm.
        if (form.lean == 0 && only_multiplies(form.intercept, form.slope))
            std::fill_n(odds, count, 0.0);
        else
            for (size_t i = 0; i < count; ++i) odds[i] = log_of(ratios[i]);
        fitted_odds_against(form.intercept, form.slope, ratios, odds, count, against);
        for (size_t i = 0; i < count; ++i) {
            const double leverage = (form.base + form.lean * odds[i]) * counted[i];
            out[i] = leverage * (truths[i] - 1 / (1 + against[i]));
        }
    });
}

// Fills a pair of arrays with each class's weight at or above each score.
inline void weights_so_far(const TallyBlock& block, const double* above, double* tp, double* fp) {
    read_doubles(block.weights[0], 0, block.scores.size, tp);
    read_doubles(block.weights[1], 0, block.scores.size, fp);
    const double tp_above = above[0], fp_above = above[1];
    double found = 0, false_alarms = 0;
    for (size_t i = 0; i < block.scores.size; ++i) {
        tp[i] = (found += tp[i]) + tp_above;
        fp[i] = (false_alarms += fp[i]) + fp_above;
    }
}

VECTORISED inline void placement_values(const TallyBlock& block, const double* above,
                                        const std::array<double, 6> c, double* __restrict first,
                                        double* __restrict second) {
    weights_so_far(block, above, first, second);
    alignas(64) double positives[CHUNK], negatives[CHUNK];
    for (size_t start = 0; start < block.scores.size; start += CHUNK) {
        const size_t count = std::min(CHUNK, block.scores.size - start);
        read_doubles(block.weights[0], start, count, positives);
        read_doubles(block.weights[1], start, count, negatives);
        for (size_t i = 0; i < count; ++i) {
            const double tp = first[start + i] - 0.5 * positives[i];
            const double fp = second[start + i] - 0.5 * negatives[i];
            first[start + i] = c[0] + c[1] * tp + c[2] * fp;
            second[start + i] = c[3] + c[4] * tp + c[5] * fp;
        }
    }
}

VECTORISED inline void precision_values(const TallyBlock& block, const double* above,
                                        const double* below, double area, double factor,
                                        double* __restrict first, double* __restrict second) {
    weights_so_far(block, above, first, second);
    alignas(64) double rises[CHUNK], falls[CHUNK];
    const double up_below = below[0], down_below = below[1];
    double up = 0, down = 0;
    for (size_t end = block.scores.size, count; end > 0; end -= count) {
        count = std::min(CHUNK, end);
        double *tp = first + end - count, *fp = second + end - count;
        read_doubles(block.weights[0], end - count, count, rises);
        for (size_t i = 0; i < count; ++i) {
            const double flagged = tp[i] + fp[i], share = rises[i] / (flagged * flagged);
            rises[i] = share * fp[i];
            falls[i] = share * tp[i];
        }
        for (size_t i = count; i-- > 0;) {
            rises[i] = (up += rises[i]) + up_below;
            falls[i] = (down += falls[i]) + down_below;
        }
        for (size_t i = 0; i < count; ++i) {
            tp[i] = (tp[i] / (tp[i] + fp[i]) + rises[i] - area) * factor;
            fp[i] = falls[i] * -factor;
        }
    }
}

// Calls visit(score, side, first row, rows) for the positives and the negatives at each score.
template <class Visit>
void each_cell(const TallyBlock& counts, size_t rows, Visit visit) {
    alignas(64) double sides[2][CHUNK];
    size_t row = 0;
    for (size_t start = 0; start < counts.scores.size; start += CHUNK) {
        const size_t count = std::min(CHUNK, counts.scores.size - start);
        for (int side = 0; side < 2; ++side)
            read_doubles(counts.weights[side], start, count, sides[side]);
        for (size_t i = 0; i < count; ++i)
            for (size_t side = 0; side < 2; ++side) {
                if (!(sides[side][i] >= 0 && sides[side][i] <= double(rows - row)))
                    throw std::invalid_argument("a count reaches outside the rows");
                const auto length = static_cast<size_t>(sides[side][i]);
                visit(start + i, side, row, length);
                row += length;
            }
    }
    if (row < rows) throw std::invalid_argument("a row is outside the counts");
}

// With one row at each score, the classes only choose, and a loop needs no branch.
VECTORISED inline void untied_row_values(const TallyBlock& counts, const Column* pair,
                                         double* __restrict out) {
    alignas(64) double positive[CHUNK], first[CHUNK], second[CHUNK];
    for (size_t start = 0; start < counts.scores.size; start += CHUNK) {
        const size_t count = std::min(CHUNK, counts.scores.size - start);
        read_doubles(counts.weights[0], start, count, positive);
        read_doubles(pair[0], start, count, first);
        read_doubles(pair[1], start, count, second);
        for (size_t i = 0; i < count; ++i) {
            const double one = first[i], other = second[i];
            out[start + i] = positive[i] != 0 ? one : other;
        }
    }
}

inline void row_values(const TallyBlock& counts, const Column* pair, size_t rows, double* out) {
    if (rows == counts.scores.size) return untied_row_values(counts, pair, out);
    each_cell(counts, rows, [&](size_t score, size_t side, size_t first, size_t length) {
        std::fill_n(out + first, length, pair[side].get<double>(score));
    });
}

VECTORISED inline void untied_score_totals(const TallyBlock& counts, const Column& weights,
                                           const Column& squares, double* out) {
    const size_t size = counts.scores.size;
    alignas(64) double positive[CHUNK], amounts[CHUNK];
    for (size_t start = 0; start < size; start += CHUNK) {
        const size_t count = std::min(CHUNK, size - start);
        auto split = [&](double* __restrict positives, double* __restrict negatives) {
            for (size_t i = 0; i < count; ++i) positives[i] = amounts[i] * positive[i];
            for (size_t i = 0; i < count; ++i) negatives[i] = amounts[i] * (1 - positive[i]);
        };
        read_doubles(counts.weights[0], start, count, positive);
        read_doubles(weights, start, count, amounts);
        split(out + start, out + size + start);
        if (squares.data) read_doubles(squares, start, count, amounts);
        else for (size_t i = 0; i < count; ++i) amounts[i] *= amounts[i];
        split(out + 2 * size + start, out + 3 * size + start);
    }
}

// `out` is four rows, as long as the block. Squares with no data are those of the weights.
inline void score_totals(const TallyBlock& counts, const Column weights, const Column squares,
                         double* out) {
    const size_t size = counts.scores.size;
    if (weights.size == size) return untied_score_totals(counts, weights, squares, out);
    each_cell(counts, weights.size, [=](size_t score, size_t side, size_t first, size_t length) {
        Sum total, squared;
        for (size_t row = first; row < first + length; ++row) {
            const double weight = weights.get<double>(row);
            total += weight;
            squared += squares.data ? squares.get<double>(row) : weight * weight;
        }
        out[side * size + score] = double(total);
        out[(2 + side) * size + score] = double(squared);
    });
}

// Neighbouring rows add to separate COPIES of the sums, so that none waits for the last.
template <size_t COPIES, class Stratum>
void add_to_strata(double* sums, size_t size, const Column strata, const Column values,
                   const Column weights, const Column squares) {
    for (size_t row = 0; row < strata.size; ++row) {
        const size_t stratum = strata.get<Stratum>(row);
        if (stratum >= size) throw std::invalid_argument("an index is outside the totals");
        const double value = values.get<double>(row), weight = weights.get<double>(row);
        const double moment = value * (squares.data ? squares.get<double>(row) : weight * weight);
        double* total = sums + 3 * (stratum * COPIES + row % COPIES);
        total[0] += value * weight;
        total[1] += moment * value;
        total[2] += moment;
    }
}

// Squares with no data are those of the weights.
inline void add_stratum_sums(double* sums, size_t size, const Column& strata, const Column& values,
                             const Column& weights, const Column& squares) {
    constexpr size_t COPIES = 4, FEW = 256;
    strata.with_bits([&](auto zero) {
        using Stratum = decltype(zero);
        if (size > FEW)
            return add_to_strata<1, Stratum>(sums, size, strata, values, weights, squares);
        std::vector<double> copies(3 * size * COPIES);
        add_to_strata<COPIES, Stratum>(copies.data(), size, strata, values, weights, squares);
        for (size_t index = 0; index < copies.size(); ++index)
            sums[index / (3 * COPIES) * 3 + index % 3] += copies[index];
    });
}
