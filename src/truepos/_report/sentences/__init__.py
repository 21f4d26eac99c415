"""The words of every finding, note and verdict, in a module for each topic.

Each sentence is one literal template, so that it can be translated whole.
"""

from importlib import import_module
from pkgutil import iter_modules

from truepos._report.sentences.registry import sentence
from truepos._report.sentences.verdicts import verdict_text

__all__ = ["sentence", "verdict_text"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
