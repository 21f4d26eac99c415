// A row as it is sorted, and the totals of rows. A row has N amounts: none, a weight, or a
// weight and its square.
#pragma once

#include <type_traits>

#include "arithmetic.hpp"

// The class takes the place of the key's top bit, which all rows of a bucket share.
template <class Key>
Key tag(Key key, uint8_t positive) {
    return Key(key << 1 | positive);
}

#pragma pack(push, 4)
template <class Key, int N>
struct Row {
    Key tagged;
    double amounts[N];
};
#pragma pack(pop)

template <class Key>
struct Row<Key, 0> {
    Key tagged;
};

template <class Key, int N>
Key key_of(const Row<Key, N>& row) {
    return row.tagged >> 1;
}

// The positive and negative total of each amount, or the two counts when there is none.
template <int N>
struct Totals {
    static constexpr int COLUMNS = N ? N : 1;
    std::conditional_t<N == 0, int64_t, Sum> positive[COLUMNS] = {}, negative[COLUMNS] = {};

    template <class Key>
    void add(const Row<Key, N>* rows, size_t count) {
        Totals local = *this;
        for (size_t i = 0; i < count; ++i) {
            int is_positive = static_cast<int>(rows[i].tagged & 1);
            if constexpr (N == 0) {
                local.positive[0] += is_positive;
                local.negative[0] += 1 - is_positive;
            } else {
                // Multiplying by 0 or 1 avoids a branch that cannot be predicted.
                for (int column = 0; column < N; ++column) {
                    double amount = rows[i].amounts[column], share = amount * is_positive;
                    local.positive[column] += share;
                    local.negative[column] += amount - share;
                }
            }
        }
        *this = local;
    }

    void add(const Totals& other) {
        for (int column = 0; column < COLUMNS; ++column) {
            positive[column] += other.positive[column];
            negative[column] += other.negative[column];
        }
    }
};

// One distinct score with its totals.
template <class Key, int N>
struct Tally {
    using Amount = std::conditional_t<N == 0, int64_t, double>;
    Key key;
    Amount positive[Totals<N>::COLUMNS], negative[Totals<N>::COLUMNS];

    static Tally of(Key key, const Totals<N>& totals) {
        Tally tally;
        tally.key = key;
        for (int column = 0; column < Totals<N>::COLUMNS; ++column) {
            tally.positive[column] = static_cast<Amount>(totals.positive[column]);
            tally.negative[column] = static_cast<Amount>(totals.negative[column]);
        }
        return tally;
    }
};

// Merges sorted rows of equal key, and gives the number of tallies.
template <class Key, int N>
size_t tally_rows(const Row<Key, N>* rows, size_t count, Key top_bit, Tally<Key, N>* tallies) {
    Tally<Key, N>* next = tallies;
    if constexpr (N == 0) {
        // Ties come at random, so this has no branch: a tally is overwritten until it is complete.
        int64_t positives = 0, all = 0;
        for (size_t i = 0; i < count; ++i) {
            Key key = key_of(rows[i]);
            int64_t tied = i > 0 && key == key_of(rows[i - 1]);
            positives = (positives & -tied) + static_cast<int64_t>(rows[i].tagged & 1);
            all = (all & -tied) + 1;
            next += 1 - tied;
            next[-1] = {Key(key | top_bit), {positives}, {all - positives}};
        }
    } else {
        for (size_t start = 0, end = 0; start < count; start = end, ++next) {
            Key key = key_of(rows[start]);
            while (++end < count && key_of(rows[end]) == key) {}
            if (end - start > 1) {
                Totals<N> totals;
                totals.add(rows + start, end - start);
                *next = Tally<Key, N>::of(key | top_bit, totals);
                continue;
            }
            next->key = key | top_bit;
            for (int column = 0; column < N; ++column) {
                double amount = rows[start].amounts[column];
                next->positive[column] = amount * static_cast<int>(rows[start].tagged & 1);
                next->negative[column] = amount - next->positive[column];
            }
        }
    }
    return static_cast<size_t>(next - tallies);
}
