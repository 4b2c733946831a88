"""The exception tree.

FactcheckError
├── InputError           the text, a row or a file cannot be read
│   └── NoReferenceError there is nothing to check against
├── SettingsError        an unknown name or a value out of range
├── EndpointError        an endpoint is down, refuses, or sends part of an answer
├── BlockedError         a wrapped client withheld a response; see its `report`
├── ModelError           a model cannot be fetched or loaded
└── PluginError          an extractor, reference or scorer failed or broke its contract
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

    from .reports import Report


class FactcheckError(Exception):
    """Base of every error that factcheck raises. The message names the cause and the fix."""


class InputError(FactcheckError):
    """The text, a row or a file cannot be read."""


class NoReferenceError(InputError):
    """No reference was given, or it holds nothing."""


class SettingsError(FactcheckError):
    """A name is unknown or a setting is out of range."""


class EndpointError(FactcheckError):
    """An endpoint is down, refuses the request, or sends only part of an answer."""


class BlockedError(FactcheckError):
    """A wrapped client withheld a response. The message holds none of its text; `report` does."""

    def __init__(self, report: "Report") -> None:
        cause = f"it could not be checked. {report.error}"
        if not report.error:
            cause = f"{len(report.flagged)} of its {len(report.claims)} claims are flagged."
        if report.flagged_calls and not report.error:
            calls = f"{len(report.flagged_calls)} of its {len(report.tool_calls)} tool calls"
            cause = f"{cause} So are {calls}." if report.flagged else f"{calls} are flagged."
        super().__init__(f"The response was withheld: {cause} See this error's `report`.")
        self.report = report

    def __reduce__(self) -> tuple[type["BlockedError"], tuple["Report"]]:
        return BlockedError, (self.report,)


class UncheckedWarning(UserWarning):
    """A wrapped client was asked for text by a route that factcheck cannot check."""


class ModelError(FactcheckError):
    """A model cannot be fetched or loaded."""


class PluginError(FactcheckError):
    """An extractor, reference or scorer failed or broke its contract."""


def first_fault(error: "ValidationError") -> str:
    """Name the first bad field and its fault, without quoting the value."""
    fault = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))


def type_of(value: object) -> str:
    return "null" if value is None else f"of type {type(value).__name__}"
