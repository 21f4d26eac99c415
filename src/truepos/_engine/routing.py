"""Chooses between memory, disk and a cluster."""

from __future__ import annotations

from truepos._data.batch import Batch
from truepos._data.inference import Choices
from truepos._data.roles import ColumnRole
from truepos._engine.assemble import assemble
from truepos._engine.budget import Budget, not_on_a_cluster, read_if_it_fits, too_large
from truepos._engine.context import Provenance
from truepos._engine.disk import DiskShelf
from truepos._engine.loading import Request, cleaned, provenance_of, with_rows_left_out
from truepos._engine.sample import Sample
from truepos._engine.shelf import Shelf
from truepos._engine.streamed import Streamed
from truepos._engine.survey import Survey
from truepos._errors import option
from truepos._io import Source
from truepos._io.opening import is_for_dask


def sample_of_data(request: Request, choices: Choices) -> tuple[Sample, Provenance]:
    """The sample of whatever was given as `data=`."""
    if is_for_dask(request.data):
        return _on_dask(request, choices)
    with request.open(choices) as source:
        return _on_this_machine(source, request, choices)


def _on_this_machine(
    source: Source, request: Request, choices: Choices
) -> tuple[Sample, Provenance]:
    read = read_if_it_fits(source)
    if isinstance(read, Batch):
        rows, provenance = cleaned(read, request.missing, provenance_of(source))
        return assemble(rows, choices), provenance
    if what := _needing_rows(source):
        raise too_large(what, source)
    shelf = DiskShelf(Budget(source.memory_limit))
    return _shelved(shelf, shelf.fill(read, source.origin, request.missing), source, choices)


def _on_dask(request: Request, choices: Choices) -> tuple[Sample, Provenance]:
    from truepos._engine import partitions
    from truepos._engine.cluster import ClusterShelf
    from truepos._engine.connection import cluster_for

    cluster = cluster_for(request.data)
    with request._replace(data=partitions.header_of(request.data)).open(choices) as source:
        if cluster is None:
            frames = partitions.one_by_one(request.data, source.columns)
            with request._replace(data=frames).open(choices) as local:
                return _on_this_machine(local, request, choices)
        if what := _needing_rows(source):
            raise not_on_a_cluster(what)
        shelf = ClusterShelf(cluster, Budget(source.memory_limit))
        batches = partitions.on_workers(cluster, request.data, source)
        return _shelved(shelf, shelf.fill(batches, source.origin, request.missing), source, choices)


def _shelved(
    shelf: Shelf, survey: Survey, source: Source, choices: Choices
) -> tuple[Sample, Provenance]:
    provenance = with_rows_left_out(provenance_of(source), survey.dropped, survey.weightless)
    return Streamed.of_shelf(shelf, survey, source.origin, choices), provenance


def _needing_rows(source: Source) -> str | None:
    """What was asked for that no summary can give."""
    if ColumnRole("unit") in source.columns:
        return f"Grouping rows by {option('unit')}"
    return "A multilabel task" if sum(role.name == "truth" for role in source.columns) > 1 else None
