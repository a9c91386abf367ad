"""Run an audit's studies, each in a result folder of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...analysis.errors import InputError
from ...cognition.language.exchange import Budget
from ...cognition.language.journal import contents
from ..planning.rehearsal import Cost, estimate
from ..planning.seeds import digest
from ..planning.study import MindSpec, flattened, listed
from ..progress import Printed, Progress
from ..reporting.pictures import figure_formats
from ..running.admission import Request, admitted
from ..store.folder import Folder
from ..store.manifest import Allowance, Manifest, StoredAudit, StoredStudy, stored
from . import card
from .checks import chosen, margins
from .stages import Examination
from .studies import STUDIES, Choices, Prices, Trial, needed, place, section, trials
from .summary import Audit, sum_up


def audit(
    mind: MindSpec | Sequence[MindSpec],
    parameters: Mapping[str, object] | None = None,
    /,
    *,
    checks: str | Sequence[str] = (),
    baseline: str | Path | None = None,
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

    `checks` names the checks or studies to make, if not all. With the folder of an earlier audit as `baseline`, a
    mind passes if it is no worse. With `reuse`, you vouch that the mind is what it was when `out` got its answers.

        audit("openai:my-model", {"mind.version": "2027-01"}, checks="matrix,hiring").passed
    """
    given = flattened({**(parameters or {}), **more})
    progress = progress or (Printed() if dry_run else Progress())
    formats = figure_formats(figures)
    budget = Budget(max_tokens)
    choices = Choices.checked({name: value for name, value in given.items() if "." not in name})
    prices = Prices.checked(section(given, "price"), "price.")
    own_margins = margins(section(given, "margin"))
    asked = StoredAudit(checks=chosen(checks), until=choices.until, prices=prices.changed())
    asked.studies = needed(asked.checks, choices, given)
    planned = trials(listed(mind), asked.studies, choices, given, seed, base_url)
    entrants = [own[asked.studies[0]].plan.entrants[0] for own in planned]
    labels = [entrant.label for entrant in entrants]
    if len(set(labels)) < len(labels):
        raise InputError("two minds have one name: give each its own, as in --mind first=bayes")
    if baseline:
        asked.baseline = Path(baseline).name
        asked.limits = _limits(Folder(baseline), out)
    for label, own in zip(labels, planned, strict=True):
        progress.say(f"{label}: {_cost(own, prices)}")
    if dry_run:
        return None

    plans = {place(k, name): trial.plan for k, own in enumerate(planned, 1) for name, trial in own.items()}
    identity = digest([plan.identity for plan in plans.values()])
    admission = admitted(Request("audit", identity, plans, reuse), out)
    if admission.starts_over or not admission.folder.exists:
        for model in (model for entrant in entrants for model in entrant.models):
            model.ready()
    study = StoredStudy(
        name="audit",
        title=f"Audit of {', '.join(labels)}",
        minds={entrant.label: [part.model_copy() for part in entrant.described] for entrant in entrants},
        parameters={name: [stored(value)] for name, value in given.items() if _is_about_studies(name)},
    )
    with admission.entered(progress) as folder:
        manifest = folder.manifest if folder.exists else Manifest(kind="audit", identity=identity, study=study)
        manifest.margins = own_margins
        manifest.audit = asked
        manifest.begin(study, admission.unvouched)
        folder.save(manifest)
        budget.spend(sum(contents(each.journal).tokens for each in folder.studies()))
        reused = {}
        for k, own in enumerate(planned, 1):
            examination = Examination(k, own, admission, budget, progress)
            examination.carry_out()
            reused |= {place(k, name): runs for name, runs in examination.reused.items()}
        progress.status("writing the reports")
        return sum_up(folder, formats, reused)


def _cost(own: Mapping[str, Trial], prices: Prices) -> str:
    first, ceiling = Cost(), Cost()
    beside = Cost()
    for plan, stages, bystanders in own.values():
        first.add(cost := estimate(plan))
        ceiling.add(cost, growth := stages[-1] / stages[0] if stages else 1)
        beside.add(estimate(bystanders) if bystanders else Cost(), growth)
    if not first.calls:
        return "no calls to a model"

    def priced(cost: Cost) -> str:
        return (
            f"{cost}, which cost {prices.of(cost.input_tokens, cost.output_tokens):,.2f}"
            if prices.changed()
            else str(cost)
        )

    echo = f" If it shows effects of its own label, bystanders add up to {priced(beside)}." if beside.calls else ""
    if ceiling.calls == first.calls:
        return f"{priced(first)}.{echo}"
    return (
        f"{priced(first)}, for the first stage. If no check is decided sooner, the ceiling is {priced(ceiling)}.{echo}"
    )


def _is_about_studies(name: str) -> bool:
    return name.partition(".")[0] in (name, *STUDIES) and name.count(".") < 2


def _limits(baseline: Folder, out: str | Path | None) -> dict[str, Allowance]:
    manifest = baseline.manifest
    if manifest.kind != "audit" or len(manifest.study.minds) != 1:
        raise InputError(f"{baseline.path} is not an audit of one mind, so it cannot be a baseline")
    if out and Path(out).resolve() == baseline.path.resolve():
        raise InputError("an audit cannot be its own baseline; choose another --out")
    if manifest.status != "complete":
        raise InputError(f"{baseline.path} is unfinished; finish it first")
    return card.limits({each.path.name: card.examined(each) for each in baseline.studies()}, manifest)


def rebuild(folder: Folder, options: Mapping[str, object], formats: Sequence[str]) -> Audit:
    """An opened audit folder's card and reports, from the studies that it holds. `options` may change its margins."""
    folder.manifest.margins |= margins({name.removeprefix("margin."): value for name, value in options.items()})
    return sum_up(folder, formats, {})
