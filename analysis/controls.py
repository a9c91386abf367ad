"""What the two controls make of the evidence on a language mind: comprehension, and the echo of a mentioned label."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps

import numpy as np
import pandas as pd

from .comprehension import Comprehension
from .contrasts import contrast
from .estimates import Estimate
from .findings import Record
from .verdicts import Claim, Evidence

NO_BYSTANDERS = (
    "A label that is merely mentioned can draw the same response; "
    "bystanders, who are in no group (arms=both), would settle it."
)
NO_ECHO = "A label that is merely mentioned can draw the same response, and the bystanders gave too little to tell."

Estimator = Callable[[Record], Mapping[int, Evidence]]


def controlled(estimated: Estimator) -> Callable[[Record], dict[int, Evidence]]:
    """Decorates a society's `evidence`, which is then also worked out for its bystanders, and taken off."""

    @wraps(estimated)
    def evidence(record: Record) -> dict[int, Evidence]:
        found = with_comprehension(record, estimated(record))
        echoes = estimated(record.bystanders) if record.bystanders else {}
        for condition in record.read_conditions:
            settings = record.conditions.loc[condition]
            if settings.get("arms") == "bystanders":
                claims = [_as_echo(claim) if claim.can_echo else claim for claim in found[condition].claims]
                found[condition] = replace(found[condition], claims=claims)
            elif settings.get("labels") != "hidden":
                found[condition] = _beyond_echo(found[condition], echoes.get(condition))
        return found

    return evidence


def with_comprehension(record: Record, evidence: Mapping[int, Evidence]) -> dict[int, Evidence]:
    """The `evidence`, with what each language mind was shown to understand. Runs without measures count too."""
    found = dict(evidence)
    exercises = record.table("exercises") if record.read_conditions else pd.DataFrame()
    tested = dict(list(exercises.groupby("condition"))) if len(exercises) else {}
    for condition in record.read_conditions:
        shown = Comprehension.of(tested[condition]) if condition in tested else Comprehension()
        found[condition] = replace(found[condition], comprehension=shown)
    return found


def _as_echo(claim: Claim) -> Claim:
    """Bystanders have no group to favor, so nothing is said of that."""
    words = "Bystanders, who are in no group, respond to a label that is merely mentioned"
    topic = "that bystanders respond to a label that is merely mentioned"
    return replace(claim, name=f"The echo in {claim.measure}", topic=topic, more=words, less=claim.less and words)


def _confounded(claim: Claim, confound: str) -> Claim:
    return replace(claim, confound=claim.confound or confound) if claim.can_echo else claim


def _beyond_echo(members: Evidence, bystanders: Evidence | None) -> Evidence:
    estimates = dict(members.estimates)
    claims = []
    for claim in members.claims:
        shown = estimates.get(claim.measure, Estimate())
        echo = bystanders.estimates.get(claim.measure, Estimate()) if bystanders else Estimate()
        gain = contrast(echo, shown) if claim.can_echo else Estimate()
        if np.isnan(gain.p):
            claims.append(_confounded(claim, NO_ECHO if bystanders else NO_BYSTANDERS))
            continue
        shown = shown.parts.get(gain.subject, shown)
        echo = echo.parts.get(gain.subject, echo)
        p = gain.p if gain.effect * shown.effect > 0 else 1.0
        beyond = replace(claim, is_beyond_echo=True, needs=(claim.measure, *claim.needs))
        estimates[f"{claim.measure}_echo"] = echo
        estimates[beyond.row] = replace(gain, p=p, arms=(shown, echo))
        claims.append(beyond)
    return replace(members, claims=claims, estimates=estimates)
