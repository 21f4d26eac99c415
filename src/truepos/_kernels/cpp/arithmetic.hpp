// Small numeric tools.
#pragma once

#include <cstdint>

// A sum that carries its own rounding error (Knuth's two-sum), so order hardly matters.
class Sum {
public:
    void operator+=(double term) {
        double next = rounded_ + term;
        double taken = next - rounded_;
        error_ += (rounded_ - (next - taken)) + (term - taken);
        rounded_ = next;
    }

    void operator+=(const Sum& other) {
        *this += other.rounded_;
        error_ += other.error_;
    }

    explicit operator double() const { return rounded_ + error_; }

private:
    double rounded_ = 0, error_ = 0;
};

inline int bit_width(uint64_t value) {
    int width = 0;
    for (; value; value >>= 1) ++width;
    return width;
}

constexpr uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15;

// Number `index` of the SplitMix64 stream that starts at `seed`.
inline uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * GOLDEN_RATIO;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}
