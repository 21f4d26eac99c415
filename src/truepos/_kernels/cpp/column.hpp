// A one-dimensional array of any stride and alignment.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "platform.hpp"

enum class Kind { Bool, Signed, Unsigned, Float, Other };

struct Column {
    char* data;
    size_t size;
    ptrdiff_t stride;
    size_t width;
    Kind kind;

    char* address(size_t row) const { return data + static_cast<ptrdiff_t>(row) * stride; }

    // The row may lie past the end.
    void prefetch(size_t row) const { ::prefetch(data, row * static_cast<size_t>(stride)); }

    template <class T>
    T get(size_t row) const {
        T value;
        std::memcpy(&value, address(row), sizeof(T));
        return value;
    }

    template <class T>
    void set(size_t row, T value) const {
        std::memcpy(address(row), &value, sizeof(T));
    }

    // Fills `out` with convert(value) for some rows.
    template <class T, class Out, class Convert>
    void read(size_t start, size_t count, Out* __restrict out, Convert convert) const {
        auto read_every = [&](ptrdiff_t step) {
            const char* first = address(start);
            for (size_t i = 0; i < count; ++i) {
                T value;
                std::memcpy(&value, first + static_cast<ptrdiff_t>(i) * step, sizeof(T));
                out[i] = convert(value);
            }
        };
        // A constant step lets the compiler use vectors.
        stride == ptrdiff_t{sizeof(T)} ? read_every(sizeof(T)) : read_every(stride);
    }

    // Calls visit with a zero of the unsigned type that is as wide as the values.
    template <class Visit>
    void with_bits(Visit visit) const {
        if (width == 1) visit(uint8_t{});
        if (width == 2) visit(uint16_t{});
        if (width == 4) visit(uint32_t{});
        if (width == 8) visit(uint64_t{});
    }
};

template <class T>
struct Range {
    T low = std::numeric_limits<T>::max(), high = std::numeric_limits<T>::min();

    void include(const Range& other) {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
    }

    bool spans_more_than(uint64_t values) const {
        return low <= high && static_cast<uint64_t>(high) - static_cast<uint64_t>(low) >= values;
    }
};

template <class T>
VECTORISED Range<T> range_of(const T* values, size_t count) {
    T low = Range<T>().low, high = Range<T>().high;
    for (size_t i = 0; i < count; ++i) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    return {low, high};
}

// Reads booleans or integers and gives their range. A uint64 past the largest int64 gives the
// widest range there is.
VECTORISED inline Range<int64_t> read_integers(const Column& column, size_t start, size_t count,
                                               int64_t* out) {
    Range<int64_t> range;
    auto read_as = [&](auto zero, auto convert) {
        using T = decltype(zero);
        T low = Range<T>().low, high = Range<T>().high;
        column.read<T>(start, count, out, [&](T stored) {
            T value = convert(stored);
            low = value < low ? value : low;
            high = value > high ? value : high;
            return static_cast<int64_t>(value);
        });
        range = {static_cast<int64_t>(low), static_cast<int64_t>(high)};
    };
    auto unchanged = [](auto value) { return value; };
    if (column.kind == Kind::Bool) {
        read_as(uint8_t{}, [](uint8_t byte) { return byte != 0; });
    } else {
        column.with_bits([&](auto bits) {
            std::make_signed_t<decltype(bits)> signed_bits{};
            if (column.kind == Kind::Signed) read_as(signed_bits, unchanged);
            else read_as(bits, unchanged);
        });
    }
    if (column.kind == Kind::Unsigned && range.high < 0) return {INT64_MIN, INT64_MAX};
    return range;
}
