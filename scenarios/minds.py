"""The minds of a study: each `--mind`, once for every combination of its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..analysis.errors import InputError, unknown
from ..analysis.findings import shown
from ..cognition import Mind, make_mind
from ..cognition.language.mind import LanguageMind
from ..cognition.mind import LANGUAGE
from ..cognition.registry import MINDS, Spec
from .grid import crossed, expand, size
from .study import MAX_RUNS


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
    """`mind.NAME` in `options` goes to every mind that has that option, and `ALIAS.NAME` to the one so called."""
    found, used, offered = [], set(), []
    for given in specs:
        if isinstance(given, Mind):
            found.append(Entrant(given.name, given))
            continue
        if not isinstance(given, str):
            raise InputError(f"a mind is a name or an instance of intergroup.cognition.Mind, and not {given!r}")
        alias, declared, axes = Spec.parse(given).alias, MINDS.load(Spec.parse(given).kind).Options, {}
        for owner in ["mind", *([alias.lower().replace("-", "_")] if alias else [])]:
            offered += [f"{owner}.{name}" for name in declared.model_fields]
            for name in [name for name in declared.model_fields if f"{owner}.{name}" in options]:
                axes[name] = expand(name, options[f"{owner}.{name}"], declared, "mind.")
                used.add(f"{owner}.{name}")
        for name in (name for name in axes if len(axes[name]) > 1 and declared.mark(name, "transport")):
            raise InputError(f"mind.{name} takes one value")
        if size(axes) > MAX_RUNS // 1000:
            raise InputError(f"the options give {size(axes):,} minds, past the limit of {MAX_RUNS // 1000:,}")
        for values in crossed(axes):
            mind = make_mind(given, base_url, **values)
            varied = ", ".join(f"{k}={shown(getattr(mind.options, k))}" for k in axes if len(axes[k]) > 1)
            found.append(Entrant(mind.name + (f" ({varied})" if varied else ""), mind))
    for name in options.keys() - used:
        raise unknown("option for these minds", name, dict.fromkeys(offered))
    labels = [entrant.label for entrant in found]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"two minds are called {twice[0]}: give each a name, as in --mind first={twice[0]}")
    if not found:
        raise InputError("a study needs at least one mind")
    return found
