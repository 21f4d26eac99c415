// Borrows NumPy arrays as columns. The buffer protocol allows every stride and float16.
#pragma once

#include <nanobind/nanobind.h>

#include <list>

#include "column.hpp"

namespace nb = nanobind;

inline void require(bool condition, const char* message) {
    if (!condition) throw nb::value_error(message);
}

// Keeps arrays alive and in place. Making, using and destroying it need the GIL.
class Arrays {
public:
    Arrays() = default;
    Arrays(const Arrays&) = delete;

    ~Arrays() {
        for (Py_buffer& view : views_) PyBuffer_Release(&view);
    }

    Column any(nb::handle array, int flags = PyBUF_RECORDS_RO) {
        Py_buffer& view = views_.emplace_back();
        if (PyObject_GetBuffer(array.ptr(), &view, flags)) throw nb::python_error();
        require(view.ndim == 1, "expected a one-dimensional array");
        return {static_cast<char*>(view.buf), static_cast<size_t>(view.shape[0]), view.strides[0],
                static_cast<size_t>(view.itemsize), kind_of(view)};
    }

    Column numbers(nb::handle array) {
        Column column = any(array);
        require(column.kind != Kind::Other, "expected an array of numbers");
        return column;
    }

    Column integers(nb::handle array) {
        Column column = numbers(array);
        require(column.kind != Kind::Float, "expected an array of integers");
        return column;
    }

    Column exactly(nb::handle array, Kind kind, size_t width, size_t size) {
        Column column = any(array);
        require(column.kind == kind && column.width == width, "an array has the wrong type");
        require(column.size == size, "the arrays differ in length");
        return column;
    }

    Column output(nb::handle array) { return any(array, PyBUF_RECORDS | PyBUF_C_CONTIGUOUS); }

    template <class T>
    T* output(nb::handle array, size_t size) {
        Column column = output(array);
        require(column.width == sizeof(T) && column.size == size, "an output has the wrong size");
        return reinterpret_cast<T*>(column.data);
    }

private:
    static Kind kind_of(const Py_buffer& view) {
        char code = view.format[std::strlen(view.format) - 1];
        if (view.itemsize > 8) return Kind::Other;
        if (code == '?') return Kind::Bool;
        if (std::strchr("bhilq", code)) return Kind::Signed;
        if (std::strchr("BHILQ", code)) return Kind::Unsigned;
        bool is_complex = std::strchr(view.format, 'Z');
        return std::strchr("efd", code) && !is_complex ? Kind::Float : Kind::Other;
    }

    std::list<Py_buffer> views_;
};
