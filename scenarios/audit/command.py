"""Run an audit's studies, each in a result folder of its own."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from ...analysis.errors import InputError
from ...cognition.language.exchange import Budget, Engines
from ..planning.plan import Plan
from ..planning.rehearsal import Cost, estimate
from ..planning.seeds import digest
from ..planning.study import MindSpec, flattened, listed
from ..progress import Progress
from ..reporting.pictures import figure_formats
from ..reporting.results import Results, derive, reporter
from ..running.admission import Admission, Request, admitted
from ..running.session import Means, carry_out
from ..store.folder import Folder
from ..store.manifest import Manifest, StoredStudy, stored
from .studies import STUDIES, Margins, plans, section
from .summary import Audit, sum_up


def audit(
    mind: MindSpec | Sequence[MindSpec],
    parameters: Mapping[str, object] | None = None,
    /,
    *,
    out: str | Path | None = None,
    reuse: bool = False,
    seed: int | None = None,
    base_url: str = "",
    max_tokens: int | None = None,
    figures: str | Sequence[str] = (),
    progress: Progress | None = None,
    dry_run: bool = False,
    **more: object,
) -> Audit | None:
    """Audit a mind, or a list of them side by side. A dry run states the cost and returns None.

    With `reuse`, you vouch that the mind is still what it was when the folder's answers were given.

        audit("openai:my-model", {"mind.version": "2027-01"}, size="full").passed
    """
    given = flattened({**(parameters or {}), **more})
    progress = progress or Progress()
    formats = figure_formats(figures)
    budget = Budget(max_tokens)
    margins = Margins.checked(section(given, "margin"), "margin.")
    planned = plans(listed(mind), given, seed, base_url)
    entrants = [studies["hiring"].entrants[0] for studies in planned]
    labels = [entrant.label for entrant in entrants]
    if len(set(labels)) < len(labels):
        raise InputError("two minds have one name: give each its own, as in --mind first=bayes")
    for label, studies in zip(labels, planned, strict=True):
        progress.say(f"{label}: {len(studies)} studies, {_cost(studies)}")
    if dry_run:
        return None

    places = {_place(k, name): plan for k, studies in enumerate(planned, 1) for name, plan in studies.items()}
    identity = digest([plan.identity for plan in places.values()])
    admission = admitted(Request("audit", identity, places, reuse), out)
    if admission.starts_over or not admission.folder.exists:
        for model in (model for entrant in entrants for model in entrant.models):
            model.ready()
    study = StoredStudy(
        name="audit",
        title=f"Audit of {', '.join(labels)}",
        minds={entrant.label: entrant.described for entrant in entrants},
        parameters={name: [stored(value)] for name, value in given.items() if _is_about_studies(name)},
    )
    with admission.entered(progress) as folder:
        manifest = folder.manifest if folder.exists else Manifest(kind="audit", identity=identity, study=study)
        manifest.study = study
        manifest.margins = margins.changed()
        manifest.status = "running"
        manifest.unvouched = admission.unvouched
        folder.save(manifest)
        results = {label: _examine(k, admission, budget, progress, formats) for k, label in enumerate(labels, 1)}
        return sum_up(folder, results, formats)


def _cost(studies: Mapping[str, Plan]) -> str:
    total = Cost()
    for plan in studies.values():
        total.add(estimate(plan))
    return str(total) if total.calls else "no calls to a model"


def _is_about_studies(name: str) -> bool:
    return name.partition(".")[0] in (name, *STUDIES) and name.count(".") < 2


def _place(mind: int, study: str) -> str:
    return f"mind-{mind}/{study}"


def _examine(
    mind: int, admission: Admission, budget: Budget, progress: Progress, formats: Sequence[str]
) -> dict[str, Results]:
    """Put one of the minds through every study, on one start of its engine."""
    results = {}
    with closing(Engines(progress.status, admission.folder.path)) as engines:
        means = Means(engines, progress, budget, keep_engines=True)
        for name in STUDIES:
            plan = admission.plans[_place(mind, name)]
            folder = Folder(admission.folder.path / _place(mind, name))
            is_unvouched = admission.unvouched and folder.exists
            with folder.opened():
                reused = carry_out(plan, folder, means, is_unvouched)
                results[name] = derive(folder, plan.society, formats, reused)
    return results


def rebuild(folder: Folder, options: Mapping[str, object], formats: Sequence[str]) -> Audit:
    """An opened audit folder's card and reports, from the studies that it holds. `options` may change its margins."""
    manifest = folder.manifest
    given = {name.removeprefix("margin."): value for name, value in options.items()}
    manifest.margins = Margins.checked({**manifest.margins, **given}, "margin.").changed()
    results: dict[str, dict[str, Results]] = {label: {} for label in manifest.study.minds}
    for k, label in enumerate(results, 1):
        for name in STUDIES:
            if (study := Folder(folder.path / _place(k, name))).exists:
                with study.opened():
                    results[label][name] = derive(study, reporter(study), formats)
    return sum_up(folder, results, formats)
