"""The two ways a command ends early on purpose. Each carries one line that names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave cannot be used. Nothing has been run or changed."""


class Stopped(RuntimeError):
    """Work cannot go on for now. What was finished is kept, and the same command resumes it."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest right one or else all of them."""
    known = list(known)
    near = get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(known)}" if known else "there are none"
    return InputError(f"unknown {kind} {name!r}: {hint}")
