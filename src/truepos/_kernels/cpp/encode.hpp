// Turns integers and fixed-width strings into codes.
#pragma once

#include <array>
#include <stdexcept>

#include "arithmetic.hpp"
#include "column.hpp"
#include "parallel.hpp"

VECTORISED inline void keep_low_bytes(const int64_t* values, size_t count, uint8_t* bytes) {
    for (size_t i = 0; i < count; ++i) bytes[i] = static_cast<uint8_t>(values[i]);
}

// Codes into the sorted distinct values, which it gives; none if they span more than a byte.
inline std::vector<int64_t> encode_close_integers(const Column& values, uint8_t* codes,
                                                  size_t threads) {
    struct alignas(128) Part {
        Range<int64_t> range;
        std::array<bool, 256> seen{};
    };
    std::vector<Part> parts(threads);
    run_batches(values.size, threads, [&](size_t index, size_t start, size_t count) {
        Part& part = parts[index];
        if (part.range.spans_more_than(256)) return;
        alignas(64) int64_t batch[BATCH];
        Range<int64_t> range = read_integers(values, start, count, batch);
        keep_low_bytes(batch, count, codes + start);
        part.range.include(range);
        part.seen[uint8_t(range.low)] = part.seen[uint8_t(range.high)] = true;
        if (range.spans_more_than(2))
            for (size_t i = 0; i < count; ++i) part.seen[uint8_t(batch[i])] = true;
    });
    Range<int64_t> range;
    for (const Part& part : parts) range.include(part.range);
    if (values.size == 0 || range.spans_more_than(256)) return {};

    std::vector<int64_t> distinct;
    std::array<uint8_t, 256> code_of{};
    for (int64_t offset = 0; offset <= range.high - range.low; ++offset) {
        int64_t value = range.low + offset;
        auto saw_it = [&](const Part& part) { return part.seen[uint8_t(value)]; };
        if (std::none_of(parts.begin(), parts.end(), saw_it)) continue;
        code_of[uint8_t(value)] = static_cast<uint8_t>(distinct.size());
        distinct.push_back(value);
    }
    bool are_own_codes = range.low == 0 && range.high + 1 == static_cast<int64_t>(distinct.size());
    if (!are_own_codes)
        run_batches(values.size, threads, [&](size_t, size_t start, size_t count) {
            uint8_t* batch = codes + start;
            for (size_t i = 0; i < count; ++i) batch[i] = code_of[batch[i]];
        });
    return distinct;
}

// Numbers byte strings of one width in the order in which they are first seen.
class ByteIndex {
public:
    explicit ByteIndex(size_t width) : width_(width), slots_(1024) {}

    int32_t code(const char* bytes) {
        uint64_t hash = hash_of(bytes);
        for (size_t at = hash;; ++at) {
            Slot& slot = slots_[at & (slots_.size() - 1)];
            if (slot.code < 0) return insert(slot, hash, bytes);
            // The hash of up to eight bytes is one-to-one.
            if (slot.hash == hash &&
                (width_ <= 8 || !std::memcmp(&distinct[slot.code * width_], bytes, width_)))
                return slot.code;
        }
    }

    std::vector<char> distinct;  // The strings, end to end.
    int32_t size = 0;

private:
    struct Slot {
        uint64_t hash;
        int32_t code = -1;
    };

    uint64_t hash_of(const char* bytes) const {
        uint64_t hash = 0;
        size_t at = 0;
        auto take = [&](auto word) {
            std::memcpy(&word, bytes + at, sizeof word);
            at += sizeof word;
            hash = (hash ^ hash >> 32 ^ word) * GOLDEN_RATIO;
        };
        while (at + 8 <= width_) take(uint64_t{});
        uint64_t tail = 0;
        for (; at < width_; ++at) tail = tail << 8 | static_cast<uint8_t>(bytes[at]);
        return random_bits(hash + tail, 0);
    }

    int32_t insert(Slot& slot, uint64_t hash, const char* bytes) {
        if (size == INT32_MAX) throw std::overflow_error("too many distinct values");
        slot = {hash, size++};
        distinct.insert(distinct.end(), bytes, bytes + width_);
        // A small table is kept nearly empty, since each collision is a mispredicted branch.
        if (size_t(size) * (size < 4096 ? 16 : 2) > slots_.size()) grow();
        return size - 1;
    }

    void grow() {
        std::vector<Slot> old(2 * slots_.size());
        old.swap(slots_);
        for (const Slot& slot : old) {
            if (slot.code < 0) continue;
            size_t at = slot.hash;
            while (slots_[at & (slots_.size() - 1)].code >= 0) ++at;
            slots_[at & (slots_.size() - 1)] = slot;
        }
    }

    size_t width_;
    std::vector<Slot> slots_;
};

// Each thread numbers its own part; later parts are then renumbered to follow the first.
inline ByteIndex encode_bytes(const Column& values, int32_t* codes, size_t threads) {
    std::vector<ByteIndex> indexes(threads, ByteIndex(values.width));
    run_batches(values.size, threads, [&](size_t part, size_t start, size_t count) {
        for (size_t row = start; row < start + count; ++row)
            codes[row] = indexes[part].code(values.address(row));
    });
    std::vector<std::vector<int32_t>> renumbered(threads);
    for (size_t part = 1; part < threads; ++part)
        for (int32_t code = 0; code < indexes[part].size; ++code)
            renumbered[part].push_back(
                indexes[0].code(indexes[part].distinct.data() + code * values.width));
    run_batches(values.size, threads, [&](size_t part, size_t start, size_t count) {
        if (part == 0) return;
        for (size_t row = start; row < start + count; ++row)
            codes[row] = renumbered[part][codes[row]];
    });
    return std::move(indexes[0]);
}
