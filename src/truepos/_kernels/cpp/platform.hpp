// Everything that depends on the compiler or the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

// Compiles a loop for several kinds of vector; the loader picks the widest that the processor has.
// GCC cannot throw out of such a function, so it must not allocate.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define VECTORISED
#endif

// GCC makes vectors of a short loop only if it has not unrolled it first.
#if defined(__GNUC__) && !defined(__clang__)
#define KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define KEEP_LOOP
#endif

// Asks for the memory some bytes past an address. A prefetch never faults.
inline void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] size_t ahead = 0) {
#ifdef __GNUC__
    __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(address) + ahead));
#endif
}

// Room for values, not cleared, so that only the part in use costs memory.
template <class T>
class Buffer {
public:
    // Earlier contents are lost when it grows.
    T* reserve(size_t count) {
        if (count > capacity_) {
            data_.reset(new T[count]);
            capacity_ = count;
            ask_for_huge_pages();
        }
        return data();
    }

    T* data() const { return data_.get(); }

private:
    // Faulting in small pages takes longer than filling them.
    void ask_for_huge_pages() {
#ifdef MADV_HUGEPAGE
        constexpr uintptr_t HUGE_PAGE = 2 << 20;
        uintptr_t begin = (reinterpret_cast<uintptr_t>(data()) + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
        uintptr_t end = reinterpret_cast<uintptr_t>(data() + capacity_) & ~(HUGE_PAGE - 1);
        if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
#endif
    }

    std::unique_ptr<T[]> data_;
    size_t capacity_ = 0;
};
