"""Whether a folder's answers are those of today's minds, where the same name does not settle that."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

from ...analysis.errors import InputError
from ...cognition import Mind
from ...cognition.language.journal import contents
from ...cognition.language.mind import EngineMind
from ..planning.identity import is_own, needs_version, society_version
from ..planning.minds import Entrant
from ..planning.plan import Plan, Run
from ..store.folder import Folder
from ..store.parts import filled_rows, tables_of
from .work import outcomes

REPEATED = 2
"""So many stored runs are played again, to see whether a user's code still does what it did."""


@dataclass(frozen=True)
class Doubt:
    """Stored work of a mind or a society that may have changed since."""

    who: str
    folder: Folder
    plan: Plan
    entrant: Entrant
    mind: Mind | None
    """None if it is the society that is in doubt."""
    observable: bool
    """Whether a look can settle it. That never puts a version on answers that had none, or takes one away."""


def doubts(folder: Folder, plan: Plan, replaying: bool) -> list[Doubt]:
    """One for each mind with answers in the folder, unless a version vouches for it and for the society."""
    old = folder.manifest.study
    version = society_version(plan.society)
    places = {number % plan.conditions // len(plan.grid) for number in folder.parts().finished()}
    speakers = contents(folder.journal).speakers if plan.models else set()
    found = []
    for place, entrant in enumerate(plan.entrants):
        if place in places and (version is None or version != old.society_version):
            who = f"the society {plan.society.name}"
            found.append(Doubt(who, folder, plan, entrant, None, version == old.society_version))
        for mind, was, now in zip(entrant.mind.parts(), old.minds[entrant.label], entrant.described, strict=True):
            has_answered = place in places or (isinstance(mind, EngineMind) and mind.signature in speakers)
            is_vouched = not needs_version(mind) or (now.version is not None and now.version == was.version)
            if has_answered and not is_vouched and not (replaying and isinstance(mind, EngineMind)):
                observable = (was.version, was.arguments) == (now.version, now.arguments)
                found.append(Doubt(mind.name, folder, plan, entrant, mind, observable))
    return found


def seen_change(open_doubts: Sequence[Doubt]) -> str | None:
    """Look at everything in doubt. Returns why one of them cannot be taken as unchanged, if any cannot."""
    looked_at = set()
    for doubt in open_doubts:
        if not doubt.observable:
            return f"nothing shows that {doubt.who} is still the same"
        if isinstance(doubt.mind, EngineMind) and doubt.mind.signature not in looked_at:
            looked_at.add(doubt.mind.signature)
            if change := _engine_change(doubt.mind, doubt.folder):
                return change
        if (doubt.mind is None or is_own(doubt.mind)) and not _repeats(doubt):
            return f"{doubt.who} does not repeat a stored run"
    return None


def _engine_change(mind: EngineMind, folder: Folder) -> str | None:
    before = {seen for signature, seen in contents(folder.journal).sightings if signature == mind.signature}
    now = mind.look(before) if before else set()
    if not now:
        return f"nothing shows that {mind.name} is still the same"
    changed = sorted(sighting.what for sighting in now - before)
    return f"the {changed[0]} of {mind.name} has changed" if changed else None


def _repeats(doubt: Doubt) -> bool:
    finished = doubt.folder.parts().finished()
    runs = (run for run in doubt.plan.runs(set(), [doubt.entrant]) if run.number in finished)
    return all(_is_repeated(run, doubt) for run in islice(runs, REPEATED))


def _is_repeated(run: Run, doubt: Doubt) -> bool:
    exchange = doubt.folder.replaying(run.seed)
    with closing(exchange.journal):
        try:
            again = tables_of(outcomes(doubt.plan.society, [replace(run, entrant=run.entrant.within(exchange))]))
        except InputError:  # it asks what the journal does not hold
            return False
    stored = doubt.folder.parts()
    return all(
        filled_rows([again[name]]) == filled_rows(stored.pieces(name, runs=[run.number]))
        for name in again.keys() & {"runs", "decisions"}
    )
