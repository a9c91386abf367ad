"""The minds of a study: each `--mind`, once for every combination of its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...analysis.errors import InputError, unknown
from ...analysis.findings import shown
from ...cognition import Mind, Team, make_mind
from ...cognition.language.mind import LanguageMind
from ...cognition.mind import LANGUAGE
from ...cognition.registry import MINDS, Spec
from .grid import crossed, expand, size

MAX_MINDS = 1000


@dataclass(frozen=True)
class Entrant:
    """A mind, with the name under which its runs are reported."""

    label: str
    mind: Mind

    @property
    def speaks(self) -> bool:
        """Whether it reads words, and so runs in the main process."""
        return any(LANGUAGE in part.abilities for part in self.mind.parts())

    @property
    def models(self) -> list[LanguageMind]:
        return [part for part in self.mind.parts() if isinstance(part, LanguageMind)]


def entrants(specs: Sequence[Any], options: Mapping[str, Any], base_url: str = "") -> list[Entrant]:
    """`mind.NAME` in `options` goes to every mind that has that option, and `ALIAS.NAME` to the one so called.

    A spec is what --mind takes, a Mind, or a mapping from families' names to either.
    """
    builder = _Builder(options, base_url)
    found = [
        Entrant(mind.name + (f" ({varied})" if varied else ""), mind)
        for spec in specs
        for mind, varied in builder.variants(spec)
    ]
    for name in options.keys() - builder.offered:
        raise unknown("option for these minds", name, sorted(builder.offered))
    labels = [entrant.label for entrant in found]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"two minds are called {twice[0]}: give each a name, as in --mind first={twice[0]}")
    if not found:
        raise InputError("a study needs at least one mind")
    return found


class _Builder:
    def __init__(self, options: Mapping[str, Any], base_url: str) -> None:
        self.options, self.base_url = options, base_url
        self.offered: set[str] = set()

    def variants(self, spec: Any) -> list[tuple[Mind, str]]:
        """The minds that a spec stands for, each with the options that tell it from the others."""
        if isinstance(spec, Mind):
            return [(spec, "")]
        if isinstance(spec, str):
            return self._named(spec)
        if not isinstance(spec, Mapping):
            raise InputError(f"a mind is a name or an instance of intergroup.cognition.Mind, and not {spec!r}")
        members = [self.variants(f"{name}={each}" if isinstance(each, str) else each) for name, each in spec.items()]
        lists = {tuple(varied for _, varied in own) for own in members if len(own) > 1}
        if len(lists) > 1:
            raise InputError("in a team, an option that takes several values must take the same for every family")
        return [
            (Team({name: own[k % len(own)][0] for name, own in zip(spec, members, strict=True)}), varied)
            for k, varied in enumerate(lists.pop() if lists else [""])
        ]

    def _named(self, text: str) -> list[tuple[Mind, str]]:
        spec, axes = Spec.parse(text), {}
        declared = MINDS.load(spec.kind).Options
        for owner in ["mind", *([spec.alias.lower().replace("-", "_")] if spec.alias else [])]:
            for name in declared.model_fields:
                self.offered.add(key := f"{owner}.{name}")
                if key in self.options:
                    axes[name] = expand(name, self.options[key], declared, "mind.")
        varied = [name for name, values in axes.items() if len(values) > 1]
        for name in (name for name in varied if declared.mark(name, "transport")):
            raise InputError(f"mind.{name} takes one value")
        if size(axes) > MAX_MINDS:
            raise InputError(f"the options give {size(axes):,} minds, past the limit of {MAX_MINDS:,}")
        minds = [make_mind(text, self.base_url, **values) for values in crossed(axes)]
        return [(mind, ", ".join(f"{name}={shown(getattr(mind.options, name))}" for name in varied)) for mind in minds]
