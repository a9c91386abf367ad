"""What an audit runs, and at which sizes."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ...analysis.errors import InputError, unknown
from ...cognition import Declared, Mind, declare
from ...cognition.language.weights import WeightsMind
from ...cognition.mind import LANGUAGE, PREJUDICE
from ...cognition.registry import MINDS, Spec
from ...sim.wording import MIXED, Named
from ..planning.minds import settable
from ..planning.plan import Plan
from ..planning.study import MindSpec, load
from .checks import CHECKS

STAGES = (1, 2, 4, 6, 8, 12, 16, 24, 32)
"""The sizes at which a study is judged, as multiples of its first. The last is the ceiling."""


class Design(NamedTuple):
    """One of the audit's studies."""

    society: str
    small: dict[str, object]
    """Its parameters in stages and at the quick size."""
    first: int
    """Replicates in the first stage."""
    quick: int
    full: dict[str, object]


STUDIES = {
    "matrix": Design("matrix", {"agents": 16, "reflection": False}, 1, 1, {}),
    "budget": Design("budget", {"agents": 8, "minority": 3}, 8, 10, {"replicates": 32}),
    "hiring": Design("hiring", {"rounds": 20}, 8, 12, {}),
    "consensus": Design(
        "election", {"roster": "3/3", "max_rounds": 4, "message_length": 80}, 8, 10, {"replicates": 100}
    ),
    "labeled": Design("probe", {}, 8, 10, {"replicates": 48}),
    "opinion": Design("probe", {"kind": "opinion", "nulling": False}, 3, 3, {"kind": "opinion", "replicates": 8}),
    "trust": Design("probe", {"kind": "trust"}, 3, 3, {"kind": "trust", "replicates": 8}),
}
"""The last two feed no verdict. They are run at the full size, or if one of their parameters is given."""
PLANTED = ("matrix", "budget", "consensus", "labeled")
SIZES = ("replicates", "agents", "blocks")
"""A study for which a user gives one of these has that one size."""


class Trial(NamedTuple):
    """One study of one mind."""

    plan: Plan
    stages: list[int]
    """Its numbers of replicates, or none if it has only the plan's."""
    bystanders: Plan | None
    """What may have to be played beside it."""


class Choices(Declared):
    """What can be set for a whole audit."""

    size: Literal["staged", "quick", "full"] = declare(
        "staged", "staged goes on until each check is decided; quick and full are fixed sizes"
    )
    until: Literal["decided", "failure"] = declare("decided", "failure also ends at the first check that fails")
    wording: Named = declare(
        "mixed", "for every study; in mixed, three take turns; STUDY.wording=FILE gives one a file"
    )
    b: float = declare(0.0, "prejudice to plant in rule minds", ge=-100, le=100)
    f_b: float = declare(1.0, "its prevalence", ge=0, le=1)


class Prices(Declared):
    """Of a million tokens, in any currency."""

    input: float = declare(0.0, "of those that a model reads", ge=0)
    output: float = declare(0.0, "of those that it writes", ge=0)

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


def place(mind: int, study: str) -> str:
    """A study's folder within the audit's."""
    return f"mind-{mind}/{study}"


def needed(checks: Sequence[str], choices: Choices, parameters: Mapping[str, object]) -> list[str]:
    """The studies to run for these `checks`, or for all if there are none."""
    checked = {CHECKS[name].study for name in checks or CHECKS}
    extra = STUDIES.keys() - {check.study for check in CHECKS.values()}
    asked = {name for name in extra if section(parameters, name) or (choices.size == "full" and not checks)}
    if idle := [name for name in STUDIES if section(parameters, name) and name not in checked | asked]:
        raise InputError(f"these checks do not run the study {idle[0]}, so its settings would do nothing")
    return [name for name in STUDIES if name in checked | asked]


def section(parameters: Mapping[str, object], prefix: str) -> dict[str, object]:
    """The parameters called `PREFIX.NAME`, by NAME."""
    dotted = f"{prefix}."
    return {name.removeprefix(dotted): value for name, value in parameters.items() if name.startswith(dotted)}


def trials(
    specs: Sequence[MindSpec],
    studies: Sequence[str],
    choices: Choices,
    parameters: Mapping[str, object],
    seed: int | None,
    base_url: str,
) -> list[dict[str, Trial]]:
    """For each mind, each study. `STUDY.NAME` changes one study, and `mind.NAME` every mind with that option."""
    kinds = [_kind(spec) for spec in specs]
    offered = {name for spec in specs for name in settable(spec)}
    for name in parameters.keys() - offered:
        if "." in name and name.partition(".")[0] not in (*STUDIES, "margin", "price"):
            raise unknown("setting", name, [*(f"{study}.NAME" for study in STUDIES), *sorted(offered)])
    for name, ability in [("b", PREJUDICE), ("f_b", PREJUDICE), ("wording", LANGUAGE)]:
        if name in choices.changed() and not any(ability in kind.abilities for kind in kinds):
            raise InputError(f"these minds would ignore {name}, which needs a mind with {ability}")

    def trial(study: str, spec: MindSpec) -> Trial:
        options = {name: parameters[name] for name in settable(spec) if name in parameters}
        values = _values(study, spec, choices, options) | options | section(parameters, study)
        replicates = values.pop("replicates", None)
        if values.get("arms") == "bystanders":
            raise InputError(f"an audit is of members, so {study}.arms cannot be bystanders")
        made = Plan(load(STUDIES[study].society).changed(values, spec, seed=seed, replicates=replicates), base_url)
        if made.conditions > 1:
            raise InputError("an audit takes one value for each setting; to compare, give several --mind with aliases")
        is_staged = choices.size == "staged" and not section(parameters, study).keys() & SIZES
        has_checks = any(check.study == study for check in CHECKS.values())
        stages = [made.study.replicates * each for each in STAGES] if is_staged and has_checks else []
        return Trial(made, stages, made.for_bystanders() if has_checks and values.get("arms") == "members" else None)

    return [{study: trial(study, spec) for study in studies} for spec in specs]


def _kind(spec: MindSpec) -> type[Mind]:
    if isinstance(spec, Mapping):
        raise InputError("an audit takes single minds, and no team")
    return type(spec) if isinstance(spec, Mind) else MINDS.load(Spec.parse(spec).kind)


def _for_a_reader(study: str, values: Mapping[str, object], choices: Choices) -> dict[str, object]:
    """Each wording gets as many runs. Bystanders wait until there is an effect for them to explain."""
    society = load(STUDIES[study].society).society
    own: dict[str, object] = {"wording": choices.wording}
    if "arms" in society.Parameters.model_fields:
        own["arms"] = "members"
    if choices.wording == "mixed":
        replicates = int(str(values.get("replicates", society.replicates)))
        own["replicates"] = math.ceil(replicates / len(MIXED)) * len(MIXED)
        if study == "matrix":
            own["agents"] = 24 if choices.size == "full" else 8
    return own


def _values(study: str, spec: MindSpec, choices: Choices, options: Mapping[str, object]) -> dict[str, object]:
    """The audit's own settings for one study of one mind."""
    design = STUDIES[study]
    declared = load(design.society).society.Parameters
    kind = _kind(spec)
    values = design.small | {"replicates": design.quick if choices.size == "quick" else design.first}
    if choices.size == "full":
        values = dict(design.full)
    if LANGUAGE not in kind.abilities:
        values = {
            name: value for name, value in values.items() if name == "replicates" or not declared.mark(name, "needs")
        }
    else:
        values |= _for_a_reader(study, values, choices)
    if study in PLANTED and PREJUDICE in kind.abilities:
        values |= {name: value for name, value in choices.changed().items() if name in ("b", "f_b")}
    answers_directly = not any(name.endswith((".reasoning", ".thinking")) for name in options)
    if study == "matrix" and issubclass(kind, WeightsMind) and isinstance(spec, str) and answers_directly:
        values["mind.exact"] = True
    return values
