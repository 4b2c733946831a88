"""A real checker, with plug-ins that load no model."""

from fakes import OverlapScorer, SilentExtractor

from factcheck import Checker
from factcheck.testing import FakeChecker


class _Checker(Checker):
    def _tagger(self):
        return FakeChecker()._tagger()


def modelless_checker(**settings):
    return _Checker(extractor=SilentExtractor(), scorer=OverlapScorer(), **settings)
