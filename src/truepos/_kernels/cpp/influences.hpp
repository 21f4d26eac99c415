// How far a row moves a score metric, and sums of that. influences.py defines each of them.
#pragma once

#include <stdexcept>
#include <vector>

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

// Calls visit(row, index) for each row, with its index less `first`, which must be below `size`.
template <class Visit>
void each_index(const Column& indices, int64_t first, size_t size, Visit visit) {
    alignas(64) int64_t batch[BATCH];
    for (size_t start = 0; start < indices.size; start += BATCH) {
        const size_t count = std::min(BATCH, indices.size - start);
        const Range<int64_t> range = read_integers(indices, start, count, batch);
        if (range.low < first || static_cast<size_t>(range.high - first) >= size)
            throw std::invalid_argument("an index is outside the totals");
        for (size_t i = 0; i < count; ++i) visit(start + i, static_cast<size_t>(batch[i] - first));
    }
}

inline void cell_values(const Column& cells, int64_t first, const Column positives,
                        const Column negatives, double* out) {
    const Column sides[] = {positives, negatives};
    each_index(cells, 2 * first, 2 * positives.size,
               [&](size_t row, size_t cell) { out[row] = sides[cell & 1].get<double>(cell >> 1); });
}

// `out` is four rows of `length`. Squares with no data are those of the weights.
inline void cell_totals(const Column& cells, int64_t first, size_t length, const Column weights,
                        const Column squares, double* out) {
    std::fill_n(out, 4 * length, 0.0);
    each_index(cells, 2 * first, 2 * length, [=](size_t row, size_t cell) {
        double *total = out + (cell & 1) * length + (cell >> 1), weight = weights.get<double>(row);
        total[0] += weight;
        total[2 * length] += squares.data ? squares.get<double>(row) : weight * weight;
    });
}

// Weights with no data are 1, and squares with none are those of the weights.
inline void add_stratum_sums(double* sums, size_t size, const Column& strata, const Column values,
                             const Column weights, const Column squares) {
    each_index(strata, 0, size, [=](size_t row, size_t stratum) {
        const double value = values.get<double>(row);
        const double weight = weights.data ? weights.get<double>(row) : 1, total = value * weight;
        const double moment = value * (squares.data ? squares.get<double>(row) : weight * weight);
        double* of_stratum = sums + 3 * stratum;
        of_stratum[0] += total;
        of_stratum[1] += moment * value;
        of_stratum[2] += moment;
    });
}
