"""The one way from results up to the layer that shows them."""

from __future__ import annotations

from importlib import import_module
from typing import Any


def report_layer() -> Any:
    return import_module("truepos._report")
