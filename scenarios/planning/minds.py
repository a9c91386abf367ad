"""The minds of a study: each `--mind`, once for every combination of its options."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from ...analysis.errors import InputError, unknown
from ...analysis.findings import shown
from ...cognition import Mind, Team, make_mind
from ...cognition.language.exchange import Exchange
from ...cognition.language.mind import EngineMind
from ...cognition.question import Agent
from ...cognition.registry import MINDS, Spec
from ..store.manifest import StoredMind
from .grid import crossed, expand, size
from .identity import described
from .seeds import digest
from .study import MindSpec, OneMind

MAX_MINDS = 1000
LONGEST_VALUE = 40
"""Characters of an option's value in a label."""


@dataclass(frozen=True)
class Entrant:
    """A mind, with the name under which its runs are reported."""

    label: str
    mind: Mind
    described: list[StoredMind]
    """As it was before it was asked anything."""

    @property
    def models(self) -> list[EngineMind]:
        return [part for part in self.mind.parts() if isinstance(part, EngineMind)]

    def within(self, exchange: Exchange) -> Self:
        return replace(self, mind=self.mind.within(exchange))


class Variant(NamedTuple):
    """One of the minds that a spec stands for, with the options that tell it from the others."""

    mind: Mind
    options: str = ""


def entrants(specs: Sequence[MindSpec], options: Mapping[str, object], base_url: str = "") -> list[Entrant]:
    """`mind.NAME` in `options` goes to every mind that has that option, and `ALIAS.NAME` to the one so called."""
    builder = _Builder(options, base_url)
    found = [
        Entrant(f"{mind.name} ({varied})" if varied else mind.name, mind, described(mind))
        for spec in specs
        for mind, varied in builder.variants(spec)
    ]
    offered = {name for spec in specs for name in settable(spec)}
    if odd := sorted(options.keys() - offered):
        raise unknown("option for these minds", odd[0], sorted(offered))
    labels = [entrant.label for entrant in found]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"two minds are called {twice[0]}: give each a name, as in --mind first={twice[0]}")
    if not found:
        raise InputError("a study needs at least one mind")
    return found


def settable(spec: MindSpec) -> dict[str, str]:
    """Each dotted name that reaches this mind, with the option that it sets. A later one goes before an earlier."""
    if isinstance(spec, Mapping):
        return {key: name for each in _families(spec).values() for key, name in settable(each).items()}
    if isinstance(spec, Mind):
        alias, names = spec.alias, ["version"]
    else:
        parsed = Spec.parse(spec)
        alias, names = parsed.alias, [*MINDS.load(parsed.kind).Options.model_fields, "version"]
    owners = ["mind", alias.lower().replace("-", "_")] if alias else ["mind"]
    return {f"{owner}.{name}": name for owner in owners for name in names}


def _families(team: Mapping[str, OneMind]) -> dict[str, OneMind]:
    return {name: f"{name}={each}" if isinstance(each, str) else each for name, each in team.items()}


class _Builder:
    def __init__(self, options: Mapping[str, object], base_url: str) -> None:
        self.options = options
        self.base_url = base_url

    def variants(self, spec: MindSpec) -> list[Variant]:
        if isinstance(spec, Mind):
            return [Variant(self._versioned(spec))]
        if isinstance(spec, Mapping):
            return self._teams(spec)
        if isinstance(spec, str) or (callable(spec) and not isinstance(spec, type)):
            return self._named(spec)
        raise InputError(f"a mind is a name, a function or an instance of intergroup.cognition.Mind, and not {spec!r}")

    def _given(self, spec: OneMind) -> dict[str, object]:
        given = {name: self.options[key] for key, name in settable(spec).items() if key in self.options}
        version = given.get("version", 1)
        if not (isinstance(version, str | int | float) and str(version).strip()):
            raise InputError("mind.version takes one text, such as a date or a commit")
        return given

    def _versioned(self, mind: Mind) -> Mind:
        """A user's object is never changed."""
        if "version" not in (given := self._given(mind)):
            return mind
        mind = copy(mind)
        if isinstance(mind, Team):
            mind.families = {name: self._versioned(part) for name, part in mind.families.items()}
        mind.version = str(given["version"])
        return mind

    def _teams(self, team: Mapping[str, OneMind]) -> list[Variant]:
        families = {name: self.variants(spec) for name, spec in _families(team).items()}
        lists = {tuple(each.options for each in variants) for variants in families.values() if len(variants) > 1}
        if len(lists) > 1:
            raise InputError("in a team, an option that takes several values must take the same for every family")
        teams = []
        for k, varied in enumerate(lists.pop() if lists else [""]):
            minds = {name: variants[k % len(variants)].mind for name, variants in families.items()}
            teams.append(Variant(Team(minds), varied))
        return teams

    def _named(self, spec: str | Agent) -> list[Variant]:
        declared = MINDS.load(Spec.parse(spec).kind).Options
        given = self._given(spec)
        axes = {
            name: expand(name, given.pop(name), declared, "mind.") for name in declared.model_fields if name in given
        }
        varied = [name for name, values in axes.items() if len(values) > 1]
        if single := [name for name in varied if declared.mark(name, "transport")]:
            raise InputError(f"mind.{single[0]} takes one value")
        if size(axes) > MAX_MINDS:
            raise InputError(f"the options give {size(axes):,} minds, past the limit of {MAX_MINDS:,}")
        minds = [make_mind(spec, self.base_url, **values, **given) for values in crossed(axes)]
        return [Variant(mind, ", ".join(_assignment(mind, name) for name in varied)) for mind in minds]


def _assignment(mind: Mind, option: str) -> str:
    text = " ".join(shown(getattr(mind.options, option)).split())
    if len(text) > LONGEST_VALUE:
        text = f"{text[: LONGEST_VALUE - 5]}…{digest(text)[:4]}"
    return f"{option}={text}"
