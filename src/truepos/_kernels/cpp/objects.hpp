// Turns Python objects into codes. This needs the GIL throughout.
#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "arithmetic.hpp"
#include "platform.hpp"

namespace nb = nanobind;

// item(row) gives a borrowed object; the result maps each distinct object to its code.
template <class Item>
nb::dict encode_objects(size_t rows, Item item, int32_t* codes) {
    constexpr int RECENT_BITS = 11;
    constexpr size_t LOOK_AHEAD = 16;
    // Labels are mostly a few objects repeated, which their addresses identify without hashing.
    struct Recent {
        nb::object object;
        int32_t code;
    };
    std::vector<Recent> recents(1 << RECENT_BITS);
    nb::dict index;
    for (size_t row = 0; row < rows; ++row) {
        PyObject* object = item(row);
        uint64_t address = reinterpret_cast<uintptr_t>(object);
        Recent& recent = recents[random_bits(address, 0) >> (64 - RECENT_BITS)];
        if (recent.object.ptr() != object) {
            nb::object held = nb::borrow(object);  // Its __hash__ or __eq__ may run any code.
            if (row + LOOK_AHEAD < rows) prefetch(item(row + LOOK_AHEAD));
            if (PyObject* known = PyDict_GetItemWithError(index.ptr(), object)) {
                recent.code = static_cast<int32_t>(PyLong_AsLong(known));
            } else {
                if (PyErr_Occurred()) throw nb::python_error();
                recent.code = static_cast<int32_t>(index.size());
                index[held] = recent.code;
            }
            recent.object = std::move(held);
        }
        codes[row] = recent.code;
    }
    return index;
}
