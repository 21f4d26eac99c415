// log and exp without branches or tables, so that loops over them use vectors and give the same
// digits on every processor. Each is within a few units in the last place.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

template <class To, class From>
To same_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof(To));
    return to;
}

// For a whole number below 2^52. Before AVX-512DQ, vectors have no such conversion of their own.
inline double small_to_double(uint64_t value) {
    return same_bits<double>(value | same_bits<uint64_t>(0x1p52)) - 0x1p52;
}

// ln 2 in two parts. The first is short enough that its whole multiples are exact.
constexpr double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

// The polynomial with these coefficients, lowest power first.
template <class... Rest>
double horner([[maybe_unused]] double x, double first, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) return first;
    else return first + x * horner(x, rest...);
}

// For finite x >= 0. With x = m 2^k and m near 1, ln m = 2 atanh((m - 1) / (m + 1)).
inline double log_of(double x) {
    bool is_subnormal = x < 0x1p-1022;
    uint64_t bits = same_bits<uint64_t>(x * (is_subnormal ? 0x1p54 : 1));
    constexpr uint64_t ONE = 0x3FF0000000000000, ROOT_HALF = 0x3FE6A09E667F3BCD;
    uint64_t exponent = (bits + (ONE - ROOT_HALF)) >> 52;
    double m = same_bits<double>(bits - (exponent << 52) + ONE);
    double k = small_to_double(exponent) - (is_subnormal ? 1023 + 54 : 1023);
    double z = (m - 1) / (m + 1), z2 = z * z, z4 = z2 * z2;
    double series = horner(z4, 2. / 3, 2. / 7, 2. / 11, 2. / 15, 2. / 19) +
                    z2 * horner(z4, 2. / 5, 2. / 9, 2. / 13, 2. / 17, 2. / 21);
    double log = k * LN2_HIGH + (2 * z + (z * z2 * series + k * LN2_LOW));
    return x == 0 ? -INFINITY : log;
}

// ln x, or ln(1 - x), for x in [0, 1]. The second term restores what 1 - x rounds away.
inline double log_of_either(double x, bool of_complement) {
    double rest = 1 - x, lost = ((1 - rest) - x) * (1 + x);
    return log_of(of_complement ? rest : x) + (of_complement ? lost : 0);
}

// With x = r + k ln 2 and r small, exp r is its Taylor series. It is not exact below 1e-304.
inline double exp_of(double x) {
    constexpr double ROUNDER = 0x1.8p52 + 1023;  // Leaves k's exponent field in the low bits.
    double held = x < -700 ? -700 : x;
    double shifted = held * 0x1.71547652b82fep0 + ROUNDER, k = shifted - ROUNDER;
    double r = held - k * LN2_HIGH - k * LN2_LOW, r2 = r * r;
    double even = horner(r2, 1. / 2, 1. / 24, 1. / 720, 1. / 40320, 1. / 3628800, 1. / 479001600);
    double odd = horner(r2, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880, 1. / 39916800,
                        1. / 6227020800);
    double power = same_bits<double>(same_bits<uint64_t>(shifted) << 52);
    double exp = (1 + (r + r2 * (even + r * odd))) * power;
    return x > 709 ? INFINITY : exp;
}
