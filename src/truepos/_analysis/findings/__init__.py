"""What a reader should know about the figures. Each is raised only on clear evidence.

To add a finding, register its rule in a module of this package, and its sentence in
`_report/sentences`. Both packages load all of their modules.
"""

from importlib import import_module
from pkgutil import iter_modules

from truepos._analysis.findings.rules import comparison_findings, findings_of

__all__ = ["comparison_findings", "findings_of"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
