// Scores as unsigned keys: the higher the score, the lower the key. Scores of 64 bits have
// 64-bit keys, and all others 32-bit keys.
#pragma once

#include "column.hpp"
#include "parallel.hpp"

template <class Bits>
constexpr Bits TOP_BIT = Bits(Bits{1} << (8 * sizeof(Bits) - 1));

// Turns a float's bits into its key, and back.
template <class Bits>
Bits flip_float(Bits bits) {
    Bits all_if_positive = Bits((bits >> (8 * sizeof(Bits) - 1)) - 1);
    return Bits(bits ^ (all_if_positive >> 1));
}

// Likewise for an integer.
template <class Bits>
Bits flip_integer(Bits bits, Kind kind) {
    return Bits(~bits ^ (kind == Kind::Signed ? TOP_BIT<Bits> : 0));
}

template <class Key>
VECTORISED void read_keys(const Column& scores, size_t start, size_t count, Key* keys) {
    scores.with_bits([&, kind = scores.kind](auto zero) {
        using Bits = decltype(zero);
        if constexpr ((sizeof(Bits) == 8) == (sizeof(Key) == 8)) {
            auto read = [&](auto convert) { scores.read<Bits>(start, count, keys, convert); };
            if (kind == Kind::Float)  // The top bit alone is -0.0.
                read([](Bits bits) { return flip_float(bits == TOP_BIT<Bits> ? Bits{} : bits); });
            else if (kind == Kind::Bool)
                read([](Bits bits) { return flip_integer(Bits(bits != 0), Kind::Bool); });
            else
                read([kind](Bits bits) { return flip_integer(bits, kind); });
        }
    });
}

template <class Bits>
Bits score_bits(Bits key, Kind kind) {
    return kind == Kind::Float ? flip_float(key) : flip_integer(key, kind);
}

inline void write_score(const Column& scores, size_t row, uint64_t key) {
    scores.with_bits([&](auto zero) {
        scores.set(row, score_bits(static_cast<decltype(zero)>(key), scores.kind));
    });
}

// Writes the lowest and the highest score. A NaN lies beyond one of the infinities.
template <class Key>
void find_extremes(const Column& scores, const Column& extremes, size_t threads) {
    struct alignas(128) Part : Range<Key> {};
    std::vector<Part> parts(threads);
    run_batches(scores.size, threads, [&](size_t part, size_t start, size_t count) {
        alignas(64) Key keys[BATCH];
        read_keys(scores, start, count, keys);
        parts[part].include(range_of(keys, count));
    });
    Range<Key> range;
    for (const Part& part : parts) range.include(part);
    write_score(extremes, 0, range.high);
    write_score(extremes, 1, range.low);
}
