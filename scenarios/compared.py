"""`compare`: what differs between two result folders. Both are only read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..analysis.contrasts import unpaired
from ..analysis.errors import InputError
from ..analysis.findings import Record
from ..sim.society import Society
from .reporting.differences import Pair, differences, in_words, shown, table_of
from .reporting.record import loaded, reporter
from .store.folder import Folder


@dataclass(repr=False)
class Comparison:
    """The second folder's effects less the first's."""

    finding: str
    headline: pd.DataFrame
    differences: pd.DataFrame
    """A row for each pair of conditions and measure."""

    def __repr__(self) -> str:
        return self.finding


def compare(before: str | Path, after: str | Path, *, society: type[Society] | None = None) -> Comparison:
    """Did a change help? Give two studies of one society, two analyses of one kind, or two audits.

    Conditions are matched by their parameters. With the same seed, differences are paired on agents or games.

        compare("before", "after").differences
    """
    first, second = Folder(before), Folder(after)
    if (first.manifest.kind == "audit") != (second.manifest.kind == "audit"):
        raise InputError("an audit can only be compared with an audit; name one of its studies, such as mind-1/matrix")
    theirs = {each.path.relative_to(second.path): each for each in second.studies()}
    pairs: list[Pair] = []
    looks = 1
    for one in first.studies():
        if other := theirs.get(place := one.path.relative_to(first.path)):
            context = place.as_posix().removeprefix(".").removeprefix("mind-1/")
            pairs += _pairs(one, other, society, context, (str(before), str(after)))
            looks = max(looks, one.manifest.cost_of_looks, other.manifest.cost_of_looks)
    if not (found := differences(pairs, looks)):
        raise InputError(f"{before} and {after} have no finished condition in common in which anything is claimed")
    return Comparison("\n".join(in_words(found)), shown(found), table_of(found))


def _pairs(
    one: Folder, other: Folder, given: type[Society] | None, place: str, names: tuple[str, str]
) -> Iterator[Pair]:
    society = given or reporter(one)
    if not given and reporter(other).evidence.__func__ is not society.evidence.__func__:
        kinds = " and ".join(each.manifest.study.society for each in (one, other))
        raise InputError(f"{one.path} and {other.path} hold different societies ({kinds})")
    earlier, later = (loaded(folder, society).record for folder in (one, other))
    if len(earlier.runs) and len(later.runs):
        before, after = society.evidence(earlier), society.evidence(later)
        for own in before.values() if earlier.is_observed or later.is_observed else []:
            own.estimates = {name: unpaired(each) for name, each in own.estimates.items()}
        for first, second, label in _matched(earlier, later):
            yield Pair(", ".join(filter(None, [place, label])), *names, before[first], after[second])


def _matched(earlier: Record, later: Record) -> list[tuple[int, int, str]]:
    """A lone condition is compared with every one on the other side."""
    if len(earlier.conditions) == 1:
        return [(earlier.conditions.index[0], each, later.label(each)) for each in later.conditions.index]
    if len(later.conditions) == 1:
        return [(each, later.conditions.index[0], earlier.label(each)) for each in earlier.conditions.index]
    keys = list(dict.fromkeys([*earlier.keys, *later.keys]))
    if any(key not in record.runs for key in keys for record in (earlier, later)):
        return []
    places = {earlier.label(each, keys): each for each in earlier.conditions.index}
    labels = {later.label(each, keys): each for each in later.conditions.index}
    return [(places[label], each, label) for label, each in labels.items() if label in places]
