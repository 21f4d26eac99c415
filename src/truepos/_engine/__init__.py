"""Evaluation of rows that do not fit in memory, or that lie on a Dask cluster.

One pass cleans the rows, puts them on a `Shelf` in chunks and surveys them. Once the survey has
settled the task, each summary is a further pass over the chunks, made when it is first needed.
"""
