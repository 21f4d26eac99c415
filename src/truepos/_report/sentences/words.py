"""Numbers and names as they read in a sentence."""

from truepos._analysis.findings import class_name
from truepos._analysis.verdict import in_a_sentence
from truepos._analysis.wording import amount, percent

__all__ = ["amount", "class_name", "in_a_sentence", "percent"]
