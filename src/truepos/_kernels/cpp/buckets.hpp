// Deals rows into buckets of keys in one pass. Each bucket is then sorted alone, in the cache.
#pragma once

#include "sort.hpp"
#include "splitters.hpp"

struct ScoredRows {
    Column positive, scores;
    std::vector<Column> amounts;
};

template <class T>
struct Span {
    const T* data;
    size_t size;
    const T* begin() const { return data; }
    const T* end() const { return data + size; }
};

template <class Key, int N>
VECTORISED void read_rows(const ScoredRows& input, size_t start, size_t count, const Key* keys,
                          Row<Key, N>* __restrict rows) {
    alignas(64) uint8_t positive[BATCH];
    input.positive.read<uint8_t>(start, count, positive, [](uint8_t byte) { return byte != 0; });
    for (size_t i = 0; i < count; ++i) rows[i].tagged = tag(keys[i], positive[i]);
    if constexpr (N > 0) {
        for (int column = 0; column < N; ++column) {
            const Column amounts = input.amounts[column];
            for (size_t i = 0; i < count; ++i)
                rows[i].amounts[column] = amounts.get<double>(start + i);
        }
    }
}

template <class Key, int N>
class Buckets {
public:
    using Stored = Row<Key, N>;

    Buckets(const ScoredRows& input, size_t threads)
        : splitters(input.scores), input_(input), dealers_(std::min(threads, MAX_DEALERS)),
          benches_(threads) {}

    const Splitters<Key> splitters;

    // Takes in the rows of buckets [first, end), in place of any that were held before.
    void fill(size_t first, size_t end) {
        size_t share = input_.scores.size / dealers_.size() + 1;
        size_t blocks = share / BLOCK + size() + 2;
        for (Dealer& dealer : dealers_) {
            dealer.slabs.resize((blocks - 1) / SLAB_BLOCKS + 1);
            for (size_t at = 0; at < blocks; at += SLAB_BLOCKS)
                dealer.slabs[at / SLAB_BLOCKS].reserve(std::min(SLAB_BLOCKS, blocks - at) * BLOCK);
            dealer.blocks_used = 0;
            dealer.piles.assign(size(), {});
            dealer.cursors.resize(size());
            for (size_t bucket = first; bucket < end; ++bucket) add_block(dealer, bucket);
        }
        run_batches(input_.scores.size, dealers_.size(), [&](size_t part, size_t at, size_t count) {
            deal(dealers_[part], at, count, first, end);
        });
    }

    size_t size() const { return splitters.size(); }

    size_t stored(size_t bucket) const {
        size_t count = 0;
        for (const Dealer& dealer : dealers_) {
            const Cursor& cursor = dealer.cursors[bucket];
            count += dealer.piles[bucket].blocks.size() * BLOCK - (cursor.end - cursor.next);
        }
        return count;
    }

    Totals<N> totals(size_t bucket) const {
        Totals<N> totals;
        for (const Dealer& dealer : dealers_) totals.add(dealer.piles[bucket].counted);
        each_block(bucket, [&](const Stored* rows, size_t count) { totals.add(rows, count); });
        return totals;
    }

    // Sorts a bucket where it is stored. It gives its number of distinct scores, and a number of
    // rows that none of them has more of; but rows with amounts that were added up are not counted.
    std::pair<size_t, size_t> sort(size_t bucket, size_t worker) {
        if (splitters.has_one_key(bucket)) {
            size_t rows = stored(bucket);
            if constexpr (N == 0)
                for (const Dealer& dealer : dealers_) {
                    const Totals<N>& counted = dealer.piles[bucket].counted;
                    rows += static_cast<size_t>(counted.positive[0] + counted.negative[0]);
                }
            return {rows > 0, rows};
        }
        auto [first, count] = sorted_rows(bucket, worker);
        const Stored* sorted = first;
        size_t distinct = count > 0;
        for (size_t i = 1; i < count; ++i) distinct += key_of(sorted[i]) != key_of(sorted[i - 1]);
        each_block(bucket, [&](Stored* rows, size_t held) {
            std::copy_n(sorted, held, rows);
            sorted += held;
        });
        return {distinct, count + 1 - distinct};
    }

    // A bucket's rows from the highest score down, valid until this worker's next call. Like
    // each_block, it leaves out the rows of a common score that were only added up.
    Span<Stored> sorted_rows(size_t bucket, size_t worker) {
        Bench& bench = benches_[worker];
        size_t count = stored(bucket);
        Stored* next = bench.rows.reserve(count);
        each_block(bucket,
                   [&](Stored* rows, size_t held) { next = std::copy_n(rows, held, next); });
        sort_rows(bench.rows.data(), bench.spare.reserve(count), count);
        return {bench.rows.data(), count};
    }

    // Likewise its distinct scores.
    Span<Tally<Key, N>> tallies(size_t bucket, size_t worker) {
        Buffer<Tally<Key, N>>& room = benches_[worker].tallies;
        Key first_key = splitters.first_key(bucket);
        if (splitters.has_one_key(bucket)) {
            *room.reserve(1) = Tally<Key, N>::of(first_key, totals(bucket));
            return {room.data(), is_empty(bucket) ? 0u : 1u};
        }
        Span<Stored> rows = sorted_rows(bucket, worker);
        auto* first = room.reserve(rows.size);
        return {first, tally_rows(rows.data, rows.size, Key(first_key & TOP_BIT<Key>), first)};
    }

    template <class Visit>
    void each_block(size_t bucket, Visit visit) const {
        for (const Dealer& dealer : dealers_) {
            const std::vector<Stored*>& blocks = dealer.piles[bucket].blocks;
            for (size_t i = 0; i + 1 < blocks.size(); ++i) {
                for (size_t byte = 0; byte < BLOCK * sizeof(Stored); byte += 64)
                    prefetch(blocks[i + 1], byte);
                visit(blocks[i], BLOCK);
            }
            visit(blocks.back(), static_cast<size_t>(dealer.cursors[bucket].next - blocks.back()));
        }
    }

private:
    // Each dealer leaves a block part empty in every bucket, so more would waste memory.
    static constexpr size_t BLOCK = 128, MAX_DEALERS = 8;
    // Allocators recycle pieces of this size, for the next sort or for the arrays of later passes.
    // One larger piece goes back to the system, and each of its pages must be faulted in again.
    static constexpr size_t SLAB_BLOCKS = (24 << 20) / (BLOCK * sizeof(Stored));

    // What one dealer put in one bucket.
    struct Pile {
        std::vector<Stored*> blocks;
        Totals<N> counted;  // Rows that are no longer stored.
    };

    struct Cursor {
        Stored *next, *end;
    };

    struct alignas(128) Dealer {
        std::vector<Buffer<Stored>> slabs;
        size_t blocks_used;
        std::vector<Pile> piles;
        std::vector<Cursor> cursors;  // Kept apart from the piles to fit the first cache.
    };

    // One worker's room for sorting.
    struct Bench {
        Buffer<Stored> rows, spare;
        Buffer<Tally<Key, N>> tallies;
    };

    void deal(Dealer& dealer, size_t start, size_t count, size_t first, size_t end) {
        alignas(64) Key keys[BATCH];
        alignas(64) Stored rows[BATCH];
        alignas(64) uint32_t buckets[BATCH];
        read_keys(input_.scores, start, count, keys);
        read_rows(input_, start, count, keys, rows);
        if (end - first < size()) {
            Key low = splitters.first_key(first), span = splitters.last_key(end - 1) - low;
            size_t kept = 0;
            for (size_t i = 0; i < count; ++i) {
                Key key = keys[i];
                keys[kept] = key;
                rows[kept] = rows[i];
                kept += Key(key - low) <= span;
            }
            count = kept;
        }
        if (count == 0) return;
        if (size_t bucket = splitters.shared_bucket(keys, count); bucket < size())
            return append(dealer, bucket, rows, count);
        splitters.find(keys, count, buckets);
        Cursor* cursors = dealer.cursors.data();
        const Column scores = input_.scores;
        for (size_t i = 0; i < count; ++i) {
            Cursor& cursor = cursors[buckets[i]];
            if (cursor.next == cursor.end) make_room(dealer, buckets[i]);
            Stored* place = cursor.next++;
            *place = rows[i];
            prefetch(place, 64);
            scores.prefetch(start + BATCH + i);
        }
    }

    void append(Dealer& dealer, size_t bucket, const Stored* rows, size_t count) {
        Cursor& cursor = dealer.cursors[bucket];
        for (size_t fit; count > 0; rows += fit, count -= fit) {
            if (cursor.next == cursor.end) make_room(dealer, bucket);
            fit = std::min(count, static_cast<size_t>(cursor.end - cursor.next));
            cursor.next = std::copy_n(rows, fit, cursor.next);
        }
    }

    void make_room(Dealer& dealer, size_t bucket) {
        if (!splitters.has_one_key(bucket)) return add_block(dealer, bucket);
        // Equal scores need no sorting, so they are added up and their block is used again.
        dealer.cursors[bucket].next -= BLOCK;
        dealer.piles[bucket].counted.add(dealer.cursors[bucket].next, BLOCK);
    }

    static void add_block(Dealer& dealer, size_t bucket) {
        size_t index = dealer.blocks_used++;
        Stored* block = dealer.slabs[index / SLAB_BLOCKS].data() + index % SLAB_BLOCKS * BLOCK;
        dealer.piles[bucket].blocks.push_back(block);
        dealer.cursors[bucket] = {block, block + BLOCK};
    }

    // Room is made only for a row that is about to be stored, so counting never empties a bucket.
    bool is_empty(size_t bucket) const { return stored(bucket) == 0; }

    const ScoredRows& input_;
    std::vector<Dealer> dealers_;
    std::vector<Bench> benches_;
};
