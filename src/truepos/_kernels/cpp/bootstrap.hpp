// ROC areas of Poisson resamples. poisson.py defines the draws and makes their tables.
#pragma once

#include "arithmetic.hpp"
#include "column.hpp"
#include "parallel.hpp"

// Inverts one count's distribution function.
class PoissonTable {
public:
    // The draw is the first k whose limit exceeds 32 random bits; the last limit is 2^32.
    explicit PoissonTable(const uint64_t* limits) : limits_(limits) {
        uint16_t draw = 0;
        for (uint64_t cell = 0; cell < (1 << GUIDE_BITS); ++cell) {
            while (limits[draw] <= cell << (32 - GUIDE_BITS)) ++draw;
            guide_[cell] = draw;
        }
    }

    int draw(uint64_t bits) const {
        int draw = guide_[bits >> (64 - GUIDE_BITS)];
        while (limits_[draw] <= bits >> 32) ++draw;
        return draw;
    }

private:
    static constexpr int GUIDE_BITS = 10;
    const uint64_t* limits_;
    uint16_t guide_[1 << GUIDE_BITS];  // The least draw for the leading random bits.
};

struct Resampling {
    const int64_t* counts;  // Positives and negatives in turn, from the highest score down.
    size_t cells;
    std::vector<PoissonTable> tables;  // One for each small count, from 0.
    const uint64_t* seeds;             // One for each replicate.
    size_t replicates;
    const int64_t* large_draws;  // For each replicate, a draw for each count that has no table.
    size_t large_cells;
};

// Replicates advance together, so that each count's branches and table serve many draws.
constexpr size_t ABREAST = 64;

VECTORISED inline void resample_abreast(const Resampling& job, size_t first, double* areas) {
    size_t count = std::min(ABREAST, job.replicates - first), large = 0;
    double tp[ABREAST] = {}, fp[ABREAST] = {}, won[ABREAST] = {};
    auto draw = [&](size_t cell, double* draws) {
        auto mean = static_cast<size_t>(job.counts[cell]);
        if (mean == 0) {
            std::fill_n(draws, ABREAST, 0.0);
        } else if (mean < job.tables.size()) {
            const PoissonTable& table = job.tables[mean];
            for (size_t i = 0; i < count; ++i)
                draws[i] = table.draw(random_bits(job.seeds[first + i], cell));
        } else {
            for (size_t i = 0; i < count; ++i)
                draws[i] = double(job.large_draws[(first + i) * job.large_cells + large]);
            ++large;
        }
    };
    double positives[ABREAST] = {}, negatives[ABREAST] = {};
    for (size_t cell = 0; cell < job.cells; cell += 2) {
        draw(cell, positives);
        draw(cell + 1, negatives);
        for (size_t i = 0; i < ABREAST; ++i) {
            won[i] += negatives[i] * (tp[i] + 0.5 * positives[i]);
            tp[i] += positives[i];
            fp[i] += negatives[i];
        }
    }
    for (size_t i = 0; i < count; ++i) areas[first + i] = won[i] / (tp[i] * fp[i]);
}

inline void resample_roc_areas(const Resampling& job, double* areas, size_t threads) {
    run_tasks((job.replicates + ABREAST - 1) / ABREAST, threads,
              [&](size_t task, size_t) { resample_abreast(job, task * ABREAST, areas); });
}
