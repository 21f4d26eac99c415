// Cuts the keys into ranges ("buckets") of about equally many rows, judging by a sample.
#pragma once

#include <numeric>

#include "arithmetic.hpp"
#include "keys.hpp"

template <class Key>
class Splitters {
public:
    explicit Splitters(const Column& scores) {
        size_t wanted = std::min(scores.size / BUCKET_ROWS, MAX_BUCKETS);
        sample_.resize(wanted < 2 ? 0 : wanted * SAMPLES_PER_BUCKET);
        for (size_t i = 0; i < sample_.size(); ++i)
            read_keys(scores, random_bits(0, i) % scores.size, 1, &sample_[i]);
        std::sort(sample_.begin(), sample_.end());

        starts_ = {0, TOP_BIT<Key>};
        for (size_t i = SAMPLES_PER_BUCKET; i < sample_.size(); i += SAMPLES_PER_BUCKET) {
            starts_.push_back(sample_[i]);
            // A common key gets a bucket to itself.
            if (sample_[i] == sample_[i - SAMPLES_PER_BUCKET / 2])
                starts_.push_back(sample_[i] + 1);
        }
        std::sort(starts_.begin(), starts_.end());
        starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
        for (size_t bucket = 1; bucket < size(); ++bucket) lasts_.push_back(starts_[bucket] - 1);
        lasts_.resize(3 * size(), MAX_KEY);  // A search may look past the end.
        lay_grid();
    }

    size_t size() const { return starts_.size(); }
    Key first_key(size_t bucket) const { return starts_[bucket]; }
    Key last_key(size_t bucket) const { return lasts_[bucket]; }
    bool has_one_key(size_t bucket) const { return first_key(bucket) == last_key(bucket); }

    // The grid gives a bucket at or just before each key's; a search with no branch ends the job.
    void find(const Key* keys, size_t count, uint32_t* __restrict buckets) const {
        const Key* lasts = lasts_.data();
        find_cells(keys, count, buckets);
        for (size_t i = 0; i < count; ++i) buckets[i] = grid_[buckets[i]];
        for (uint32_t step = first_step_; step > 0; step /= 2)
            for (size_t i = 0; i < count; ++i)
                buckets[i] += step & (0u - (keys[i] > lasts[buckets[i] + step - 1]));
    }

    // The bucket that holds all these keys, as is usual in sorted or small input; else size().
    size_t shared_bucket(const Key* keys, size_t count) const {
        uint32_t bucket;
        find(keys, 1, &bucket);
        Key low = first_key(bucket), span = last_key(bucket) - low;
        auto is_inside = [=](Key key) { return Key(key - low) <= span; };
        return std::all_of(keys, keys + count, is_inside) ? bucket : size();
    }

    // Where to cut the buckets into runs that each store at most about 1/parts of all rows.
    std::vector<size_t> cuts(size_t parts) const {
        std::vector<uint32_t> stored(sample_.size());
        find(sample_.data(), sample_.size(), stored.data());
        auto is_only_counted = [&](uint32_t bucket) { return has_one_key(bucket); };
        stored.erase(std::remove_if(stored.begin(), stored.end(), is_only_counted), stored.end());
        size_t runs = stored.empty() ? 1 : (stored.size() * parts - 1) / sample_.size() + 1;
        std::vector<size_t> cuts = {0};
        for (size_t run = 1; run < runs; ++run) cuts.push_back(stored[stored.size() * run / runs]);
        cuts.push_back(size());
        cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
        return cuts;
    }

private:
    static constexpr size_t BUCKET_ROWS = 4096, MAX_BUCKETS = 1024, SAMPLES_PER_BUCKET = 16;
    static constexpr size_t CELLS_PER_BUCKET = 32;
    static constexpr Key MAX_KEY = std::numeric_limits<Key>::max();

    size_t cell(Key key) const {
        return static_cast<size_t>((std::min(std::max(key, low_), high_) - low_) >> shift_);
    }

    VECTORISED void find_cells(const Key* keys, size_t count, uint32_t* __restrict cells) const {
        for (size_t i = 0; i < count; ++i) cells[i] = static_cast<uint32_t>(cell(keys[i]));
    }

    void lay_grid() {
        // The outer quantiles are left out because one score of 0.0 is very far from the others.
        if (!sample_.empty()) {
            low_ = sample_[SAMPLES_PER_BUCKET - 1];
            high_ = sample_[sample_.size() - SAMPLES_PER_BUCKET];
        }
        shift_ = std::max(0, bit_width(high_ - low_) - bit_width(CELLS_PER_BUCKET * size()));
        grid_.resize(cell(MAX_KEY) + 2);
        for (size_t bucket = 0; bucket + 1 < size(); ++bucket) ++grid_[cell(last_key(bucket)) + 1];
        first_step_ = 1u << (bit_width(*std::max_element(grid_.begin(), grid_.end())) - 1);
        std::partial_sum(grid_.begin(), grid_.end(), grid_.begin());
    }

    std::vector<Key> sample_, starts_, lasts_;
    std::vector<uint16_t> grid_;  // For equal cells of keys, the buckets that end before each.
    Key low_ = 0, high_ = 0;
    int shift_ = 0;
    uint32_t first_step_ = 0;
};
