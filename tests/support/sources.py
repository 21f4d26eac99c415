"""Helpers for tests that read files."""

from truepos._data.batch import LabelColumn
from truepos._io import Selection, open_source
from truepos._report.sentences import sentence


def cells(column):
    """A column as a list, with None for what is missing."""
    if isinstance(column, LabelColumn):
        values = [column.values[code] if column.values else None for code in column.codes]
    else:
        values = [None if value != value else value for value in column.values.tolist()]
    if column.missing is None:
        return values
    return [None if absent else value for value, absent in zip(values, column.missing, strict=True)]


def as_lists(batch):
    """Each column under its role, or under `role.key` where the role has several."""
    columns = batch.columns
    roles = [role.name for role in columns]
    return {
        role.name if roles.count(role.name) == 1 else f"{role.name}.{role.key}": cells(column)
        for role, column in columns.items()
    }


def read(data, missing="raise", labels=None, **roles):
    with open_source(data, Selection(**roles), missing, labels) as source:
        return as_lists(source.read())


def streamed(data, missing="raise", labels=None, **roles):
    columns = {}
    with open_source(data, Selection(**roles), missing, labels) as source:
        for batch in source.batches():
            for name, values in as_lists(batch).items():
                columns.setdefault(name, []).extend(values)
    return columns


def notes(data, **roles):
    with open_source(data, Selection(**roles)) as source:
        source.read()
        return " ".join(map(sentence, source.notes))


def typed(values):
    """Values with their types, since 1 == 1.0 == True."""
    return [(type(value), value) for value in values]
