"""Reading ahead on another thread changes neither the items nor their errors."""

import pytest

from truepos._io.parallel import read_ahead


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_items_come_in_order(count):
    assert list(read_ahead(iter(range(count)))) == list(range(count))


def test_an_error_comes_after_the_items_before_it():
    items = read_ahead(6 // divisor for divisor in (3, 2, 1, 0))
    assert [next(items) for _ in range(3)] == [2, 3, 6]
    with pytest.raises(ZeroDivisionError):
        next(items)


@pytest.mark.parametrize(("taken", "next_unread"), [(1, 1), (2, 3), (5, 6)])
def test_at_most_one_item_is_read_that_is_not_used(taken, next_unread):
    source = iter(range(10))
    items = read_ahead(source)
    for _ in range(taken):
        next(items)
    items.close()
    assert next(source) == next_unread
