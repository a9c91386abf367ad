"""Whether a folder holds the study that a plan describes, by all that is written down of both."""

import tomllib
from collections.abc import Mapping, Sequence

from ...analysis.findings import shown
from ...cognition import Declared
from ...cognition.language.journal import contents
from ..store.folder import Folder
from ..store.manifest import StoredMind, StoredStudy, Value
from ..store.parts import column_of
from .plan import Plan


def difference(folder: Folder, plan: Plan) -> str | None:
    """What the folder's study has that the plan has not, such as `another seed`. Replicates are no difference."""
    old = folder.manifest.study
    new = plan.resolved()
    if (old.society, old.own_society) != (new.society, new.own_society):
        return "another society"
    if _contradict(old.society_version, new.society_version):
        return f"version {old.society_version} of the society"
    if list(old.minds) != list(new.minds):
        return "other minds"
    for label, parts in old.minds.items():
        if found := _mind_difference(label, parts, new.minds[label]):
            return found
    if folder.manifest.seed != plan.seed:
        return "another seed"
    if old.keep != new.keep:
        return f"--keep {old.keep}"
    if edited := old.files_edited_in(new):
        return f"another text of {edited[0]}, which its manifest.json holds"
    if changed := [name for name, value in old.defaults.items() if new.parameters.get(name, [value]) != [value]]:
        return f"{changed[0]}={old.defaults[changed[0]]}"
    if not (old.grid == new.grid if old.grid else _has_the_same_conditions(folder, plan, new)):
        return "other parameters or files"
    for parameter in new.shipped:
        # Our wordings are mended from time to time, and a folder then goes on with the one that it stores.
        counts = parameter != "wording" or (new.reads_words and not plan.society.has_our_wordings())
        if counts and (edited := edited_files(old, new, parameter)):
            return f"another text of the {parameter} {edited[0]}"
    return _revision_difference(folder, plan)


def edited_files(old: StoredStudy, new: StoredStudy, parameter: str) -> list[str]:
    """The society's own files that say something else today. Comments and layout do not count."""
    before = old.shipped.get(parameter, {})
    now = new.shipped.get(parameter, {})
    return [name for name in now if name in before and _content(before[name]) != _content(now[name])]


def _content(text: str) -> str:
    """As text, since the order of a table's keys can matter."""
    return repr(tomllib.loads(text))


def _contradict(old: str | None, new: str | None) -> bool:
    return old is not None and new is not None and old != new


def _mind_difference(label: str, old: Sequence[StoredMind], new: Sequence[StoredMind]) -> str | None:
    if [part.family for part in old] != [part.family for part in new]:
        return f"other families in {label}"
    for was, now in zip(old, new, strict=True):
        is_known = not was.own or was.arguments is not None
        if is_known and (was.spec, was.own, was.arguments) != (now.spec, now.own, now.arguments):
            return f"another mind called {label}"
        if not is_known and not now.own:
            return f"a user's own mind called {label}"
        if was.options != now.options:
            return f"other options of {label}"
        if _contradict(was.version, now.version):
            return f"version {was.version} of {label}"
    return None


def _has_the_same_conditions(folder: Folder, plan: Plan, new: StoredStudy) -> bool:
    """For a manifest without a hash of them: the same values, and each stored run in the place that it has today."""
    old = folder.manifest.study
    declared = plan.society.Parameters
    if (old.conditions, old.files) != (new.conditions, new.files):
        return False
    asked = {name: values for name, values in new.parameters.items() if name not in old.defaults}
    if _changed(old.parameters, declared) != _changed(asked, declared):
        return False
    runs = folder.runs()
    for name in new.varied if len(runs) else []:
        values = [shown(value) for value in new.parameters[name]]
        places = plan.grid.places(name)[runs["condition"] % len(plan.grid)]
        if [shown(value) for value in runs[column_of(name)]] != [values[place] for place in places]:
            return False
    return True


def _changed(axes: Mapping[str, Sequence[Value]], declared: type[Declared]) -> dict[str, list[str]]:
    defaults = {name: [shown(field.default)] for name, field in declared.model_fields.items()}
    typed = {name: [shown(value) for value in values] for name, values in axes.items()}
    return {name: values for name, values in typed.items() if values != defaults.get(name)}


def _revision_difference(folder: Folder, plan: Plan) -> str | None:
    revisions = (folder.manifest.models | contents(folder.journal).revisions) if plan.models else {}
    for mind in plan.models:
        if _contradict(revisions.get(mind.name), mind.revision()):
            return f"revision {revisions[mind.name]} of {mind.name}"
    return None
