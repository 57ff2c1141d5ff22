"""Mercury as an agent of Harbor: `harbor run --agent mercury_harbor:Mercury`."""

from .agent import Mercury

__all__ = ["Mercury"]
