"""The result of a check, and the ways in which it is shown and measured."""

from .models import Claim, Evidence, Report, Skip, Usage

__all__ = ["Claim", "Evidence", "Report", "Skip", "Usage"]
