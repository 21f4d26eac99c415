// The Python bindings. compiled.py is their only caller, and settles types and byte order.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "areas.hpp"
#include "arrays.hpp"
#include "bootstrap.hpp"
#include "counts.hpp"
#include "encode.hpp"
#include "groups.hpp"
#include "influences.hpp"
#include "moments.hpp"
#include "objects.hpp"
#include "ordering.hpp"
#include "pairs.hpp"
#include "placements.hpp"
#include "totals.hpp"

namespace {

using nb::handle;
using WithoutGil = nb::gil_scoped_release;

template <class T, size_t DIMENSIONS>
using Dense = nb::ndarray<const T, nb::ndim<DIMENSIONS>, nb::c_contig, nb::device::cpu>;

ScoredRows scored_rows(Arrays& arrays, handle positive, handle scores, nb::list amounts) {
    ScoredRows rows;
    rows.scores = arrays.numbers(scores);
    rows.positive = arrays.exactly(positive, Kind::Bool, 1, rows.scores.size);
    for (handle column : amounts)
        rows.amounts.push_back(arrays.exactly(column, Kind::Float, 8, rows.scores.size));
    return rows;
}

// Calls run(key, n), whose types give the rows' kind of key and their number of amounts.
template <int MOST, class Run>
auto dispatch(const ScoredRows& rows, Run run) {
    if constexpr (MOST > 0)
        if (rows.amounts.size() < MOST) return dispatch<MOST - 1>(rows, run);
    std::integral_constant<int, MOST> amounts;
    return rows.scores.width == 8 ? run(uint64_t{}, amounts) : run(uint32_t{}, amounts);
}

template <bool IS_ROC>
auto bind_area(handle positive, handle scores, nb::list amounts, size_t threads) {
    Arrays arrays;
    ScoredRows rows = scored_rows(arrays, positive, scores, amounts);
    WithoutGil released;
    return dispatch<1>(rows, [&](auto key, auto n) {
        if constexpr (IS_ROC) return roc_area<decltype(key), decltype(n)::value>(rows, threads);
        else return precision_area<decltype(key), decltype(n)::value>(rows, threads);
    });
}

// Calls run(allocate_columns) without the GIL, and gives the arrays that allocate made.
template <class Run>
nb::object fill_columns(Arrays& arrays, handle allocate, Run run) {
    nb::object result;
    {
        WithoutGil released;
        run([&](size_t length, size_t longest_tie) {
            nb::gil_scoped_acquire acquired;
            result = allocate(length, longest_tie);
            std::vector<Column> columns;
            for (handle array : result) columns.push_back(arrays.output(array));
            return columns;
        });
    }
    return result;
}

nb::object bind_count_scores(handle positive, handle scores, nb::list amounts, handle allocate,
                             size_t threads) {
    Arrays arrays;
    ScoredRows rows = scored_rows(arrays, positive, scores, amounts);
    return fill_columns(arrays, allocate, [&](auto columns) {
        dispatch<2>(rows, [&](auto key, auto n) {
            count_scores<decltype(key), decltype(n)::value>(rows, threads, columns);
        });
    });
}

nb::object bind_order_rows(handle positive, handle scores, nb::list amounts, handle keys,
                           handle order, handle allocate, size_t threads) {
    Arrays arrays;
    ScoredRows rows = scored_rows(arrays, positive, scores, amounts);
    auto sort = [&](auto key, auto index) {
        auto* room = arrays.output<decltype(key)>(keys, rows.scores.size);
        auto* numbers = arrays.output<decltype(index)>(order, rows.scores.size);
        return fill_columns(arrays, allocate, [&](auto columns) {
            order_rows(rows, room, numbers, threads, columns);
        });
    };
    return dispatch<0>(rows, [&](auto key, auto) {
        return rows.scores.size <= INT32_MAX ? sort(key, int32_t{}) : sort(key, int64_t{});
    });
}

// `first` is the first column of a matrix with a column for each factor, `step` bytes apart.
void bind_class_placements(handle codes, handle first, ptrdiff_t step, std::vector<double> factors,
                           handle as_positive, handle as_negative, size_t threads) {
    Arrays arrays;
    Column scores = arrays.numbers(first), classes = arrays.integers(codes);
    require(classes.size == scores.size, "the arrays differ in length");
    auto* own = arrays.output<double>(as_positive, scores.size);
    auto* others = arrays.output<double>(as_negative, scores.size);
    WithoutGil released;
    std::vector<int64_t> wide(classes.size);
    read_integers(classes, 0, classes.size, wide.data());
    auto place = scores.width == 8 ? class_placements<uint64_t> : class_placements<uint32_t>;
    place(wide, scores, step, factors, own, others, threads);
}

void bind_running_totals(handle values, double start, bool backwards, handle totals) {
    Arrays arrays;
    Column column = arrays.numbers(values);
    require(column.width == 8, "an array has the wrong type");
    auto* out = arrays.output<double>(totals, column.size);
    WithoutGil released;
    if (column.kind == Kind::Float) running_totals<double>(column, start, backwards, out);
    else running_totals<int64_t>(column, start, backwards, out);
}

void bind_add_at(handle totals, handle indices, handle values) {
    Arrays arrays;
    const Column where = arrays.integers(indices), out = arrays.output(totals);
    require(out.kind == Kind::Float && out.width == 8, "an output has the wrong type");
    const Column amounts = arrays.exactly(values, Kind::Float, 8, where.size);
    WithoutGil released;
    add_at(reinterpret_cast<double*>(out.data), out.size, where, amounts);
}

void bind_find_extremes(handle scores, handle extremes, size_t threads) {
    Arrays arrays;
    Column in = arrays.numbers(scores), out = arrays.output(extremes);
    WithoutGil released;
    if (in.width == 8) find_extremes<uint64_t>(in, out, threads);
    else find_extremes<uint32_t>(in, out, threads);
}

// Gives the lowest value and the table from allocate(span), or None.
nb::object bind_count_pairs(handle truth, handle pred, handle weights, bool squared,
                            size_t max_span, handle allocate, size_t threads) {
    Arrays arrays;
    Column truths = arrays.integers(truth), preds = arrays.integers(pred);
    require(truths.size == preds.size, "the arrays differ in length");
    auto count = [&](auto cell, auto amount, const Column& column) -> nb::object {
        using Amount = decltype(amount);
        PairTable<decltype(cell)> table;
        {
            WithoutGil released;
            table = count_pairs<decltype(cell)>(truths, preds, column, squared, max_span, threads);
        }
        if (!table.span()) return nb::none();
        nb::object result = allocate(table.span());
        auto* out = arrays.output<Amount>(result.attr("ravel")(), table.span() * table.span());
        table.each_pair([&](int64_t, int64_t, auto total) { *out++ = Amount(total); });
        return nb::make_tuple(table.range.low, result);
    };
    if (weights.is_none()) return count(int64_t{}, int64_t{}, Column{});
    return count(Sum{}, double{}, arrays.exactly(weights, Kind::Float, 8, truths.size));
}

std::vector<int64_t> bind_encode_close_integers(handle values, handle codes, size_t threads) {
    Arrays arrays;
    Column column = arrays.integers(values);
    auto* out = arrays.output<uint8_t>(codes, column.size);
    WithoutGil released;
    return encode_close_integers(column, out, threads);
}

nb::bytes bind_encode_bytes(handle values, handle codes, size_t threads) {
    Arrays arrays;
    Column column = arrays.any(values);
    auto* out = arrays.output<int32_t>(codes, column.size);
    std::vector<char> distinct;
    {
        WithoutGil released;
        distinct = encode_bytes(column, out, threads).distinct;
    }
    return nb::bytes(distinct.data(), distinct.size());
}

// `values` is a list or an array of objects.
nb::dict bind_encode_objects(handle values, handle codes) {
    Arrays arrays;
    size_t rows = nb::len(values);
    auto* out = arrays.output<int32_t>(codes, rows);
    if (PyList_Check(values.ptr())) {
        auto item = [list = values.ptr()](size_t row) {
            require(row < size_t(PyList_GET_SIZE(list)), "the list shrank while it was read");
            return PyList_GET_ITEM(list, row);
        };
        return encode_objects(rows, item, out);
    }
    auto item = [column = arrays.any(values)](size_t row) {
        PyObject* object = column.get<PyObject*>(row);
        return object ? object : Py_None;
    };
    return encode_objects(rows, item, out);
}

// An output as long as `size`, and as wide as a column of numbers.
Column output_like(Arrays& arrays, handle output, const Column& column, size_t size) {
    const Column out = arrays.output(output);
    require(out.width == column.width && out.size == size, "an output has the wrong size");
    return out;
}

void bind_group_rows(handle codes, handle order, handle starts, nb::list values, nb::list outputs,
                     size_t threads) {
    Arrays arrays;
    Column column = arrays.integers(codes);
    size_t groups = nb::len(starts) - 1;
    auto* bounds = arrays.output<int64_t>(starts, groups + 1);
    std::vector<Column> columns, copies;
    for (size_t index = 0; index < values.size(); ++index) {
        columns.push_back(arrays.numbers(values[index]));
        require(columns.back().size == column.size, "the arrays differ in length");
        copies.push_back(output_like(arrays, outputs[index], columns.back(), column.size));
    }
    auto group = [&](auto index) {
        auto* out = arrays.output<decltype(index)>(order, column.size);
        WithoutGil released;
        group_rows(column, groups, out, bounds, columns, copies, threads);
    };
    column.size <= INT32_MAX ? group(int32_t{}) : group(int64_t{});
}

void bind_take(handle values, handle rows, handle found, size_t threads) {
    Arrays arrays;
    const Column column = arrays.numbers(values), where = arrays.integers(rows);
    const Column out = output_like(arrays, found, column, where.size);
    WithoutGil released;
    take(column, where, out, threads);
}

void bind_resample(Dense<int64_t, 1> counts, Dense<uint64_t, 2> limits, Dense<uint64_t, 1> seeds,
                   Dense<int64_t, 2> large_draws, handle areas, size_t threads) {
    Arrays arrays;
    auto* out = arrays.output<double>(areas, seeds.size());
    WithoutGil released;
    Resampling job{counts.data(), counts.size(), {}, seeds.data(), seeds.size(),
                   large_draws.data(), large_draws.shape(1)};
    job.tables.reserve(limits.shape(0));
    for (size_t mean = 0; mean < limits.shape(0); ++mean)
        job.tables.emplace_back(limits.data() + mean * limits.shape(1));
    resample_roc_areas(job, out, threads);
}

// A column that `read_doubles` can read.
Column doubles_or_counts(Arrays& arrays, handle values) {
    const Column column = arrays.numbers(values);
    require(column.kind != Kind::Float || column.width >= 4, "an array has the wrong type");
    return column;
}

// `columns` are the scores, the two weights and, unless those are counts, their squares.
TallyBlock tally_block(Arrays& arrays, nb::list columns) {
    require(columns.size() == 3 || columns.size() == 5, "expected three or five columns");
    TallyBlock block{};
    block.has_squares = columns.size() == 5;
    Column* slots[] = {&block.scores, block.weights, block.weights + 1, block.squares,
                       block.squares + 1};
    for (size_t i = 0; i < columns.size(); ++i) {
        const Column& column = *slots[i] = doubles_or_counts(arrays, columns[i]);
        require(column.size == block.scores.size, "the arrays differ in length");
    }
    return block;
}

// Views an array of zeros, float64, as `count` records of doubles.
template <class Record>
Record* records(Arrays& arrays, handle zeros, size_t count) {
    return reinterpret_cast<Record*>(arrays.output<double>(zeros, count * sizeof(Record) / 8));
}

using Pair = std::array<double, 2>;

void bind_rank_sums(nb::list columns, Pair above, Pair totals, Pair shares, handle zeros) {
    Arrays arrays;
    TallyBlock block = tally_block(arrays, columns);
    RankSums* out = records<RankSums>(arrays, zeros, 1);
    WithoutGil released;
    rank_sums(block, above.data(), totals.data(), shares.data(), *out);
}

void bind_score_moments(nb::list columns, std::vector<size_t> bounds, double scale, handle zeros) {
    Arrays arrays;
    TallyBlock block = tally_block(arrays, columns);
    require(!bounds.empty() && *std::max_element(bounds.begin(), bounds.end()) <= block.scores.size,
            "a bound is outside the block");
    Moments* out = records<Moments>(arrays, zeros, 2 * (bounds.size() - 1));
    WithoutGil released;
    for (size_t i = 0; i + 1 < bounds.size(); ++i)
        score_moments(block, bounds[i], bounds[i + 1], scale, out + 2 * i);
}

void bind_surprise_moments(nb::list columns, handle zeros) {
    Arrays arrays;
    TallyBlock block = tally_block(arrays, columns);
    Moments* out = records<Moments>(arrays, zeros, 2);
    WithoutGil released;
    surprise_moments(block, out);
}

// Each block has equally many of the lines.
void bind_logistic_sums(nb::list columns, std::vector<double> lines, handle zeros, size_t threads) {
    Arrays arrays;
    std::vector<TallyBlock> blocks;
    for (handle of_block : columns)
        blocks.push_back(tally_block(arrays, nb::cast<nb::list>(of_block)));
    double* out = arrays.output<double>(zeros, lines.size() / 2 * 8);
    WithoutGil released;
    run_tasks(blocks.size(), threads, [&](size_t block, size_t) {
        const size_t count = lines.size() / 2 / blocks.size(), first = block * count;
        logistic_sums(blocks[block], lines.data() + 2 * first, count, out + 8 * first);
    });
}

void bind_pooled_runs(nb::list columns, size_t length, handle zeros) {
    Arrays arrays;
    const TallyBlock block = tally_block(arrays, columns);
    require(length > 0, "a run has no length");
    const size_t runs = (block.scores.size + length - 1) / length;
    double* out = arrays.output<double>(zeros, 3 * runs);
    WithoutGil released;
    pooled_runs(block, length, runs, out);
}

template <class Form>
void fill_form_values(const Form& form, handle positive, handle scores, handle values) {
    Arrays arrays;
    const Column column = doubles_or_counts(arrays, scores);
    const Column classes = arrays.exactly(positive, Kind::Bool, 1, column.size);
    double* out = arrays.output<double>(values, column.size);
    WithoutGil released;
    form_values(form, classes, column, out);
}

void bind_polynomial_values(handle positive, handle scores, handle values,
                            std::vector<double> coefficients, std::vector<double> edges,
                            Pair centres, double scale, bool is_flat) {
    require(coefficients.size() == 6 * (edges.size() + 1), "expected six numbers for each piece");
    const Polynomial form{coefficients, edges, centres, scale, is_flat};
    fill_form_values(form, positive, scores, values);
}

template <class Form>
void bind_form_values(handle positive, handle scores, handle values, std::array<double, 4> fields) {
    fill_form_values(Form{fields[0], fields[1], fields[2], fields[3]}, positive, scores, values);
}

// `pair` has room for two values at each score.
void bind_placement_values(nb::list columns, Pair above, std::array<double, 6> coefficients,
                           handle pair) {
    Arrays arrays;
    const TallyBlock block = tally_block(arrays, columns);
    double* out = arrays.output<double>(pair, 2 * block.scores.size);
    WithoutGil released;
    placement_values(block, above.data(), coefficients, out, out + block.scores.size);
}

void bind_precision_values(nb::list columns, Pair above, Pair below, double area, double factor,
                           handle pair) {
    Arrays arrays;
    const TallyBlock block = tally_block(arrays, columns);
    double* out = arrays.output<double>(pair, 2 * block.scores.size);
    WithoutGil released;
    precision_values(block, above.data(), below.data(), area, factor, out, out + block.scores.size);
}

// A float64 for each row or, for None, a column with no data.
Column amounts_or_none(Arrays& arrays, handle amounts, size_t rows) {
    return amounts.is_none() ? Column{} : arrays.exactly(amounts, Kind::Float, 8, rows);
}

void bind_row_values(nb::list counts, handle positives, handle negatives, handle values) {
    Arrays arrays;
    const TallyBlock block = tally_block(arrays, counts);
    const Column pair[] = {arrays.exactly(positives, Kind::Float, 8, block.scores.size),
                           arrays.exactly(negatives, Kind::Float, 8, block.scores.size)};
    const size_t rows = nb::len(values);
    double* out = arrays.output<double>(values, rows);
    WithoutGil released;
    row_values(block, pair, rows, out);
}

void bind_score_totals(nb::list counts, handle weights, handle squares, handle totals) {
    Arrays arrays;
    const TallyBlock block = tally_block(arrays, counts);
    const Column amounts = arrays.exactly(weights, Kind::Float, 8, nb::len(weights));
    const Column squared = amounts_or_none(arrays, squares, amounts.size);
    double* out = arrays.output<double>(totals, 4 * block.scores.size);
    WithoutGil released;
    score_totals(block, amounts, squared, out);
}

void bind_add_stratum_sums(handle sums, handle strata, handle values, handle weights,
                           handle squares) {
    Arrays arrays;
    const Column where = arrays.integers(strata);
    const Column influences = arrays.exactly(values, Kind::Float, 8, where.size);
    const Column amounts = arrays.exactly(weights, Kind::Float, 8, where.size);
    const Column squared = amounts_or_none(arrays, squares, where.size);
    const size_t size = nb::len(sums) / 3;
    double* out = arrays.output<double>(sums, 3 * size);
    WithoutGil released;
    add_stratum_sums(out, size, where, influences, amounts, squared);
}

}  // namespace

NB_MODULE(_native, module) {
    using nb::arg;
    module.def("roc_area", bind_area<true>);
    module.def("precision_area", bind_area<false>);
    module.def("count_scores", bind_count_scores);
    module.def("order_rows", bind_order_rows);
    module.def("class_placements", bind_class_placements);
    module.def("running_totals", bind_running_totals);
    module.def("add_at", bind_add_at);
    module.def("polynomial_values", bind_polynomial_values);
    module.def("surprise_values", bind_form_values<Surprise>);
    module.def("residual_values", bind_form_values<Residual>);
    module.def("placement_values", bind_placement_values);
    module.def("precision_values", bind_precision_values);
    module.def("row_values", bind_row_values);
    module.def("score_totals", bind_score_totals, arg(), arg(), arg().none(), arg());
    module.def("add_stratum_sums", bind_add_stratum_sums, arg(), arg(), arg(), arg(), arg().none());
    module.def("rank_sums", bind_rank_sums);
    module.def("score_moments", bind_score_moments);
    module.def("surprise_moments", bind_surprise_moments);
    module.def("logistic_sums", bind_logistic_sums);
    module.def("pooled_runs", bind_pooled_runs);
    module.def("find_extremes", bind_find_extremes);
    module.def("count_pairs", bind_count_pairs, arg(), arg(), arg().none(), arg(), arg(), arg(),
               arg());
    module.def("encode_close_integers", bind_encode_close_integers);
    module.def("encode_bytes", bind_encode_bytes);
    module.def("encode_objects", bind_encode_objects);
    module.def("group_rows", bind_group_rows);
    module.def("take", bind_take);
    module.def("resample_roc_areas", bind_resample);
}
