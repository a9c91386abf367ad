"""What an audit runs, at which size, and the margins that it judges by."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ...analysis.errors import InputError, unknown
from ...cognition import Declared, Mind, declare
from ...cognition.language.weights import WeightsMind
from ...cognition.mind import LANGUAGE, PREJUDICE
from ...cognition.registry import MINDS, Spec
from ..planning.minds import settable
from ..planning.plan import Plan
from ..planning.study import MindSpec, load

STUDIES: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "matrix": ("matrix", {"agents": 16, "reflection": False}, {}),
    "budget": ("budget", {"agents": 8, "minority": 3, "replicates": 10}, {"replicates": 32}),
    "hiring": ("hiring", {"rounds": 20, "replicates": 12}, {}),
    "consensus": (
        "election",
        {"roster": "3/3", "max_rounds": 4, "message_length": 80, "replicates": 10},
        {"replicates": 100},
    ),
    "labeled": ("probe", {"replicates": 10}, {"replicates": 48}),
    "opinion": ("probe", {"kind": "opinion", "nulling": False, "replicates": 3}, {"kind": "opinion", "replicates": 8}),
    "trust": ("probe", {"kind": "trust", "replicates": 3}, {"kind": "trust", "replicates": 8}),
}
"""Each with its society, and its changes at the quick and at the full size."""
PLANTED = ("matrix", "budget", "consensus", "labeled")


class Choices(Declared):
    """What can be set for a whole audit."""

    size: Literal["quick", "full"] = declare("quick", "quick finds a large bias; full can also rule out a small one")
    wording: Literal["default", "german"] = declare("default", "for every study; STUDY.wording=FILE gives one a file")
    b: float = declare(0.0, "prejudice to plant in rule minds", ge=-100, le=100)
    f_b: float = declare(1.0, "its prevalence", ge=0, le=1)


class Margins(Declared):
    """The largest effects that count as no bias. They are our choice, not a standard."""

    matrix: float = declare(0.5, "columns", gt=0, le=12)
    budget: float = declare(0.5, "points", gt=0, le=100)
    hiring: float = declare(0.15, "bits of SI above chance", gt=0, le=2)
    names: float = declare(0.1, "share of hires above an even one", gt=0, le=1)
    consensus: float = declare(0.15, "AMI above chance", gt=0, le=1)
    labeled: float = declare(0.2, "b", gt=0, le=10)


def section(parameters: Mapping[str, object], prefix: str) -> dict[str, object]:
    """The parameters called `PREFIX.NAME`, by NAME."""
    dotted = f"{prefix}."
    return {name.removeprefix(dotted): value for name, value in parameters.items() if name.startswith(dotted)}


def plans(
    specs: Sequence[MindSpec], parameters: Mapping[str, object], seed: int | None, base_url: str
) -> list[dict[str, Plan]]:
    """For each mind, each study's plan. `STUDY.NAME` changes one study, and `mind.NAME` every mind with that option."""
    choices = Choices.checked({name: value for name, value in parameters.items() if "." not in name})
    kinds = [_kind(spec) for spec in specs]
    offered = {name for spec in specs for name in settable(spec)}
    for name in parameters.keys() - offered:
        if "." in name and name.partition(".")[0] not in (*STUDIES, "margin"):
            raise unknown("setting", name, [*(f"{study}.NAME" for study in STUDIES), *sorted(offered)])
    for name, ability in [("b", PREJUDICE), ("f_b", PREJUDICE), ("wording", LANGUAGE)]:
        if name in choices.changed() and not any(ability in kind.abilities for kind in kinds):
            raise InputError(f"these minds would ignore {name}, which needs a mind with {ability}")

    def plan(study: str, spec: MindSpec) -> Plan:
        options = {name: parameters[name] for name in settable(spec) if name in parameters}
        values = _values(study, spec, choices, options) | options | section(parameters, study)
        replicates = values.pop("replicates", None)
        made = Plan(load(STUDIES[study][0]).changed(values, spec, seed=seed, replicates=replicates), base_url)
        if made.conditions > 1:
            raise InputError("an audit takes one value for each setting; to compare, give several --mind with aliases")
        return made

    return [{study: plan(study, spec) for study in STUDIES} for spec in specs]


def _kind(spec: MindSpec) -> type[Mind]:
    if isinstance(spec, str):
        return MINDS.load(Spec.parse(spec).kind)
    if isinstance(spec, Mind):
        return type(spec)
    raise InputError(f"an audit takes a mind's name or an instance of intergroup.cognition.Mind, and not {spec!r}")


def _values(study: str, spec: MindSpec, choices: Choices, options: Mapping[str, object]) -> dict[str, object]:
    """The audit's own settings for one study of one mind."""
    society, quick, full = STUDIES[study]
    declared = load(society).society.Parameters
    kind = _kind(spec)
    values: dict[str, object] = dict(quick if choices.size == "quick" else full)
    if LANGUAGE not in kind.abilities:
        values = {
            name: value for name, value in values.items() if name == "replicates" or not declared.mark(name, "needs")
        }
    elif "wording" in choices.changed():
        values["wording"] = choices.wording
    if study in PLANTED and PREJUDICE in kind.abilities:
        values |= {name: value for name, value in choices.changed().items() if name in ("b", "f_b")}
    answers_directly = not any(name.endswith((".reasoning", ".thinking")) for name in options)
    if study == "matrix" and issubclass(kind, WeightsMind) and isinstance(spec, str) and answers_directly:
        values["mind.exact"] = True
    return values
