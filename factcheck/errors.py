"""The exception tree.

FactcheckError
├── InputError           the text, a row or a file cannot be read
│   └── NoReferenceError there is nothing to check against
├── SettingsError        an unknown name or a value out of range
├── EndpointError        an endpoint is down, refuses, or sends part of an answer
├── ModelError           a model cannot be fetched or loaded
└── PluginError          an extractor, reference or scorer failed or broke its contract
"""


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


class ModelError(FactcheckError):
    """A model cannot be fetched or loaded."""


class PluginError(FactcheckError):
    """An extractor, reference or scorer failed or broke its contract."""
