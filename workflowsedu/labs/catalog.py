"""Finds the labs that the modules in `lessons/` declare."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from workflowsedu.labs import lessons
from workflowsedu.labs.lab import Lab


def lesson_modules() -> list[ModuleType]:
    """Each lesson's module."""
    return [
        import_module(f"{lessons.__name__}.{each.name}") for each in iter_modules(lessons.__path__)
    ]


@cache
def labs() -> dict[str, Lab]:
    """Every lab, by name."""
    declared = (value for module in lesson_modules() for value in vars(module).values())
    return {lab.name: lab for lab in declared if isinstance(lab, Lab)}
