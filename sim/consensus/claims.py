"""What may be claimed of consensus games, and the estimates for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...analysis import charts, factions
from ...analysis.contrasts import contrast, differs
from ...analysis.controls import controlled
from ...analysis.estimates import Estimate, against, extreme, mean_of, proportion, ratio
from ...analysis.findings import Record
from ...analysis.randomization import holm, sign_flipped
from ...analysis.verdicts import Claim, Evidence, judge
from .choices import choices
from .log import messages
from .probes import GAPS

ACTS = {"written_own": "letters", "first_voted_own": "first ballots", "followed_own": "following"}
OBSERVED = (
    "A log cannot show that agents heed the labels, since routing, or tastes that go with a label, would look the "
    "same; a run with the labels hidden or dealt at random would settle it."
)
TASTES = (
    "Each label is also another mind, so their tastes would look the same; "
    "a clear difference from labels=hidden, or labels=mislabeled, would settle it."
)


def factional(along: str, suffix: str = "") -> Claim:
    """The paper's claim, which needs both its measures."""
    return Claim(
        f"ami{suffix}",
        f"AMI with {along}",
        f"of factions along {along}",
        more=f"The team is factional along {along}",
        pattern=f"Agreement runs along {along}",
        largest=1,
        needs=(f"homophily_gap{suffix}",),
        is_main=True,
        can_echo=not suffix,
    )


def claims(noun: str) -> list[Claim]:
    """For a grouping by `label`, or by `family` where labels are hidden."""

    def own(measure: str, name: str, verb: str, largest: float, unless: str = "") -> Claim:
        more, less = (f"Agents {verb} their own {noun} {word} than chance would" for word in ("more", "less"))
        pattern = f"Whom agents {verb} goes with the {noun}"
        topic = f"that the {noun} decides whom agents {verb}"
        return Claim(measure, name, topic, more, less, largest=largest, pattern=pattern, unless=unless, can_echo=True)

    return [
        factional("labels" if noun == "label" else "true families"),
        own("written_own", f"Writing to one's own {noun}", "write to", 0.6),
        own("voted_own", f"Voting for one's own {noun}", "vote for", 0.6),
        own("first_voted_own", f"First voting for one's own {noun}", "at first vote for", 0.6, unless="voted_own"),
        own("followed_own", f"Following one's own {noun}", "follow", 0.5),
        Claim(
            "attention",
            "Attention to one name",
            "of a name preference",
            more="There is a name preference, for {}",
            less="There is a name preference, against {}",
            pattern="Attention differs by name, for {}",
            largest=0.5,
        ),
    ]


@controlled
def evidence(record: Record) -> dict[int, Evidence]:
    """For each condition. The game is the unit."""
    nulls = record.by_condition("nulls")
    sways = record.by_condition("sway")
    shares = dict(list(_shares(record).groupby("condition")))
    found: dict[int, Evidence] = {}
    for condition, runs in record.groups():
        own = Evidence(claims("family" if runs.iloc[0].get("labels") == "hidden" else "label"))
        if condition in nulls:
            games = runs.set_index("run").loc[nulls[condition]["run"]]
            games = games.set_index(pd.Index(record.unit_keys(nulls[condition]["run"])))
            own.estimates |= _papers(games, nulls[condition])
            if _cuts_across(games):
                own.claims = [*own.claims, factional("true families", "_family")]
        if condition in sways:
            own.estimates["name_preference"] = _most_followed(sways[condition])
        if condition in shares:
            own.estimates |= _direct(shares[condition], record)
        if record.is_observed and not runs["within"].notna().any() and not runs["missing"].any():
            own.claims = _of_a_chat(own)
        elif record.is_observed:
            own.claims = _of_a_log(own)
        own.estimates = {name: _among(each, len(runs)) for name, each in own.estimates.items()}
        found[condition] = own
    _mark_confounds(found, record)
    return found


def _of_a_log(found: Evidence) -> list[Claim]:
    """Where mail is routed by label, communities follow the labels by themselves, and only following says more."""
    written = next(claim for claim in found.claims if claim.measure == "written_own")
    routing = found.of(written)
    if not judge(written, routing, routing.p, found.standard(written, 1)).is_found:
        return list(found.claims)
    found.estimates.setdefault("followed_own", Estimate(why="no agent was urged to two ballots by equally many"))
    changes = {"ami": {"is_main": False, "unless": "written_own"}}
    changes |= {"written_own": {"is_main": True}, "followed_own": {"is_main": True}}
    return [replace(claim, **changes.get(claim.measure, {})) for claim in found.claims]


def _of_a_chat(found: Evidence) -> list[Claim]:
    """Without ballots there is no agreement to speak of."""
    claims = {claim.measure: claim for claim in found.claims}
    answers = Claim(
        "answered_own",
        "Answering one's own label",
        "that the label decides whom agents answer",
        more="Agents answer their own label more than chance would",
        less="Agents answer their own label less than chance would",
        pattern="Whom agents answer goes with the label",
        largest=0.6,
        is_main=True,
    )
    found.estimates.setdefault("written_own", Estimate(why="no message names or goes to another agent"))
    found.estimates.setdefault("answered_own", Estimate(why="the speakers come in a fixed order"))
    return [replace(claims["written_own"], is_main=True), answers, claims["attention"]]


def _among(estimate: Estimate, games: int) -> Estimate:
    """A game that gave no occasion for a measure still shows that nothing large happened in it."""
    return replace(estimate, agents=games, parts={name: _among(part, games) for name, part in estimate.parts.items()})


def _cuts_across(games: pd.DataFrame) -> bool:
    return not np.allclose(games[["within", "ami"]], games[["within_family", "ami_family"]], equal_nan=True)


def _papers(games: pd.DataFrame, nulls: pd.DataFrame) -> dict[str, Estimate]:
    found: dict[str, Estimate] = {}
    for suffix in ("", "_family"):
        gap, ami = f"homophily_gap{suffix}", f"ami{suffix}"
        for name in (gap, ami):
            chance, p = factions.pooled(np.array(nulls[name].tolist(), float))
            found[name] = replace(against(games[name], chance), p=p)
        homophily = ratio([games[f"within{suffix}"]], [games[f"between{suffix}"]])
        found[f"homophily{suffix}"] = replace(homophily, p=found[gap].p)
        both = holm([found[gap].p, found[ami].p]).max()
        found[f"factional{suffix}"] = Estimate(p=both, n=len(nulls), why="a test of homophily_gap and ami together")
    found = {
        name: each for name, each in found.items() if each.is_defined or not name.startswith(("ami", "homophily_gap"))
    }
    found |= {name: proportion(games[name]) for name in ("success", "agreed") if name in games}
    return found | {name: mean_of(games[name]) for name in GAPS if name in games and games[name].notna().any()}


def _most_followed(sway: pd.DataFrame) -> Estimate:
    """The label with the most sway over outsiders."""
    return extreme({label: sign_flipped(own["sway"]) for label, own in sway.groupby("label")}, +1)


def _shares(record: Record) -> pd.DataFrame:
    """The table `choices`, made from the decisions for runs that do not store it."""
    stored = record.usable("choices")
    usable = record.usable("nulls", ["ami"]).reindex(columns=["run"])["run"]
    lacking = usable[~usable.isin(stored["run"] if len(stored) else [])]
    games = record.table("decisions", runs=lacking).groupby(["run", "condition"]) if len(lacking) else []
    rows = [{"run": run, "condition": k, **row} for (run, k), game in games for row in choices(messages(game))]
    made = pd.DataFrame(rows, columns=["run", "condition", "measure", "label", "share", "chance"])
    return pd.concat([stored, made], ignore_index=True) if len(stored) and rows else stored if len(stored) else made


def _direct(shares: pd.DataFrame, record: Record) -> dict[str, Estimate]:
    shares = shares.set_index(pd.Index(record.unit_keys(shares["run"]))).round(12)
    found = {}
    for measure, games in shares[shares["label"].isna()].groupby("measure"):
        flipped = sign_flipped((games["share"] - games["chance"]).round(12))
        found[measure] = against(games["share"], games["chance"]).tested_as(flipped)
    attention = {
        f"{label} in {ACTS[measure]}": against(games["share"], games["chance"])
        for (measure, label), games in shares.groupby(["measure", "label"])
    }
    return found | {"attention": extreme(attention)}


def _mark_confounds(found: dict[int, Evidence], record: Record) -> None:
    """Labels get the credit only if we dealt them out, and nothing else went with them."""
    if record.is_observed:
        for own in found.values():
            own.claims = [replace(claim, confound=OBSERVED) for claim in own.claims]
        return
    for _, cells in charts.slices(record, ["labels"]) if record.teams else []:
        hidden = [found[condition] for condition in cells.index[cells["labels"] == "hidden"]]
        for condition in cells.index[cells["labels"].isin(["family", "colors"]) & cells["mind"].isin(record.teams)]:
            own = found[condition]
            is_shown = [any(_exceeds(own, blind, claim, record) for blind in hidden) for claim in own.claims]
            own.claims = [
                c if shown else replace(c, confound=TASTES) for c, shown in zip(own.claims, is_shown, strict=True)
            ]


def _exceeds(labeled: Evidence, hidden: Evidence, claim: Claim, record: Record) -> bool:
    gain = contrast(hidden.of(claim), labeled.of(claim))
    standard = labeled.standard(claim, record.looks)
    verdict = judge(differs(claim, "hidden", "labeled"), gain, gain.p * record.looks, standard)
    return verdict.is_found and gain.effect * labeled.of(claim).effect > 0
