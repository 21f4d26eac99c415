"""Frames, files and iterables of batches in; `Batch` out."""

from truepos._sources.files import Files
from truepos._sources.frames import frame_batch
from truepos._sources.joining import join_batches
from truepos._sources.opening import open_source
from truepos._sources.selection import Selection
from truepos._sources.source import Source, progress
from truepos._sources.spelling import parse_label

__all__ = [
    "Files",
    "Selection",
    "Source",
    "frame_batch",
    "join_batches",
    "open_source",
    "parse_label",
    "progress",
]
