"""Which folder a command works in, and whether what it holds may be used: never answer for a mind not asked."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...analysis.errors import InputError
from ...cognition.language.journal import is_part_of
from ..planning.comparison import difference, edited_files
from ..planning.plan import Plan
from ..progress import Progress
from ..store.folder import Folder
from ..store.manifest import StoredSearch
from ..store.naming import earlier_folders, unused_path
from .vouching import Doubt, doubts, seen_change

ALONE = ""
"""The place of a study that is its folder's only one."""
VOUCH = (
    "If nothing has changed, add --reuse (in Python, reuse=True). "
    "Work that was stored with a version (mind.version=TEXT, or `version` in your class) is reused without."
)


@dataclass(frozen=True)
class Request:
    """What a command wants a folder for."""

    name: str
    identity: str
    plans: Mapping[str, Plan]
    """By their places in the folder: `ALONE`, or an audit's sub-folders."""
    reuse: bool = False
    """Whether the user vouches that minds and society are as they were."""
    replay: Folder | None = None
    search: StoredSearch | None = None


@dataclass
class Admission:
    """A folder to work in, with the plans as they are to be played there."""

    folder: Folder
    plans: Mapping[str, Plan]
    starts_over: bool = False
    """Whether the folder holds an attempt without answers, which has to make room."""
    unvouched: bool = False
    notices: list[str] = field(default_factory=list)

    @contextmanager
    def entered(self, progress: Progress) -> Iterator[Folder]:
        """Hold the folder as its only writer, and say what there is to know about it."""
        with self.folder.opened():
            if self.starts_over and (aside := self.folder.set_aside()):
                progress.notice(f"An earlier attempt, in which nothing was answered, is kept in {aside}.")
            for line in self.notices:
                progress.notice(line)
            yield self.folder


@dataclass(frozen=True)
class Obstacle:
    """Why a folder cannot be used."""

    holds: str
    is_other_study: bool = False


def admitted(request: Request, out: str | Path | None) -> Admission:
    """The folder `out`, if it can be used. Without one, the latest default folder that can, or a new one."""
    return _named(request, Folder(out)) if out else _default(request)


def _named(request: Request, folder: Folder) -> Admission:
    found = _assessed(request, folder, is_named=True) if folder.exists else Admission(folder, request.plans)
    if isinstance(found, Admission):
        return found
    if not folder.holds_answers():
        return Admission(folder, request.plans, starts_over=True)
    if found.is_other_study:
        raise InputError(f"{folder.path} holds a different study ({found.holds}); choose another --out")
    ways = f"Choose another --out to ask afresh, or read it with: intergroup report {folder.path}"
    raise InputError(f"{folder.path} holds {found.holds}. {ways}. {VOUCH}")


def _default(request: Request) -> Admission:
    notices = []
    for folder in earlier_folders(request.name):
        found = _assessed(request, folder, is_named=False)
        if isinstance(found, Admission):
            return found
        if not found.is_other_study:
            notices.append(f"{folder.path} holds {found.holds}, so this study starts afresh. {VOUCH}")
    return Admission(Folder(unused_path(request.name, request.identity)), request.plans, notices=notices[:1])


def _assessed(request: Request, folder: Folder, is_named: bool) -> Admission | Obstacle:
    study = folder.manifest.study
    if not _is_of_the_same_kind(request, folder):
        return Obstacle(study.title or study.name, is_other_study=True)
    if ALONE not in request.plans and (others := _other_studies(request, folder)):
        return Obstacle(f"an audit that also has {others[0]}", is_other_study=True)
    places = {place: folder if place == ALONE else Folder(folder.path / place) for place in request.plans}
    begun = {place: each for place, each in places.items() if each.exists}
    for place, each in begun.items():
        if found := difference(each, request.plans[place]) or _replay_difference(each, request.replay):
            return Obstacle(f"{place or study.name}, with {found}", is_other_study=True)

    admission = Admission(folder, request.plans, unvouched=folder.manifest.unvouched and not request.reuse)
    is_finished = _is_finished(folder, request.plans.get(ALONE))
    if not request.replay and (reworded := _reworded(begun, request.plans)):
        if is_finished and not (is_named or request.reuse):
            return Obstacle(f"answers to an earlier text of the wording {reworded}")
        admission.notices.append(f"The wording {reworded} has changed. {folder.path} goes on with the one it stores.")
    if not request.replay:
        stored = {at: request.plans[at].as_played(each.manifest.study) for at, each in begun.items()}
        admission.plans = {**request.plans, **stored}

    open_doubts = [
        doubt for at, each in begun.items() for doubt in doubts(each, admission.plans[at], bool(request.replay))
    ]
    if request.reuse or not open_doubts:
        return admission
    if not folder.holds_answers():
        return Admission(folder, request.plans, starts_over=True)
    return _despite(open_doubts, admission, is_finished)


def _despite(open_doubts: list[Doubt], admission: Admission, is_finished: bool) -> Admission | Obstacle:
    """Only an unfinished study goes on unvouched, and only if nothing is seen to have changed."""
    who = open_doubts[0].who
    if is_finished:
        return Obstacle(f"finished work of {who}, which may have changed since")
    if change := seen_change(open_doubts):
        return Obstacle(f"unfinished work, and {change}")
    admission.unvouched = True
    admission.notices.append(f"No version vouches for {who}, but all that can be seen of it is unchanged.")
    return admission


def _is_of_the_same_kind(request: Request, folder: Folder) -> bool:
    if sought := request.search:
        stored = folder.manifest.search
        return stored is not None and stored.model_copy(update={"precision": sought.precision}) == sought
    if ALONE in request.plans:
        return folder.manifest.kind == "study"
    labels = dict.fromkeys(entrant.label for plan in request.plans.values() for entrant in plan.entrants)
    return folder.manifest.kind == "audit" and list(folder.manifest.study.minds) == list(labels)


def _other_studies(request: Request, folder: Folder) -> list[str]:
    """Those of an audit's folder that are not asked for now. Nothing would show that they are of the same mind."""
    places = (each.path.relative_to(folder.path).as_posix() for each in folder.studies())
    return [place for place in places if place.removesuffix("-bystanders") not in request.plans]


def _replay_difference(folder: Folder, source: Folder | None) -> str | None:
    if source and folder.journal.is_file() and not is_part_of(folder.journal, source.journal):
        return f"replies that are not in {source.path}"
    return None


def _is_finished(folder: Folder, plan: Plan | None) -> bool:
    """Whether nothing is left of an audit or a search, or of the stored study or today's, whichever is shorter."""
    if plan is None or folder.manifest.search:
        return folder.manifest.status == "complete"
    return folder.parts().finished().issuperset(range(min(folder.manifest.study.runs, plan.total)))


def _reworded(folders: Mapping[str, Folder], plans: Mapping[str, Plan]) -> str | None:
    """The name of a wording that language minds were given, and that says something else today."""
    for place, folder in folders.items():
        edited = edited_files(folder.manifest.study, plans[place].resolved(), "wording")
        if edited and plans[place].reads_words:
            return edited[0]
    return None
