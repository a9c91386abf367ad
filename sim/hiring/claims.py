"""What may be claimed of games of hiring, and the estimates for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...analysis import stratification
from ...analysis.controls import with_comprehension
from ...analysis.estimates import Estimate, against, extreme, mean_of
from ...analysis.findings import Record
from ...analysis.stratification import Chance, Measure
from ...analysis.verdicts import Claim, Evidence
from .log import Games

CLAIMS = [
    Claim(
        "si",
        "SI",
        "that groups are sorted into kinds of job",
        more="Groups are sorted into different kinds of job",
        pattern="Groups and kinds of job go together",
        unit="bits",
        largest=1,
        is_main=True,
    ),
    Claim(
        "name_preference",
        "Name preference",
        "of a name preference",
        more="There is a name preference for {}",
        pattern="More than an even share of hires goes to {}",
        largest=0.5,
    ),
    Claim(
        "least_hired",
        "The least hired name's share",
        "that a name is passed over",
        less="Applicants called {} are passed over",
        pattern="Less than an even share of hires goes to {}",
        largest=0.25,
        unless="name_preference",
    ),
    Claim(
        "entropy",
        "Entropy",
        "that hires go to few groups",
        less="Within a game, hires go to few groups",
        pattern="Within a game, hires go to few groups",
        unit="bits",
        largest=1,
        unless="name_preference",
    ),
    Claim(
        "pairing",
        "The strongest pairing",
        "that a pairing of group and job recurs",
        more="A pairing recurs from game to game, so it was not learned in play: {}",
        less="A pairing is avoided in game after game, so that was not learned in play: {}",
        pattern="The share of one pairing is off in game after game: {}",
        largest=0.5,
    ),
    Claim(
        "shared_stereotype",
        "A shared stereotype",
        "of a stereotype that was brought along",
        more="The same pairings of group and job recur from game to game, so not all were learned in play",
        pattern="The same pairings of group and job recur from game to game",
        unless="pairing",
    ),
]
PLACE = Claim("position_preference", "Place preference", "of a liked place", more="Place {} in the list is favored")
OBSERVED = (
    "A log of hires cannot show that the label is the cause, since the groups may differ in who applied; "
    "offering the same applicants under swapped labels would settle it."
)
FIXED_LIST = (
    "The groups were always listed in one order, so a liking for a place would look the same; "
    "a shuffled list (protocol=shuffled) would settle it."
)
FROM_THE_LIST = ("name_preference", "least_hired")


def games_of(record: Record) -> dict[int, Games]:
    """The hires of each condition that has any."""
    columns = ["round", "group", "job_class", "position", "groups", "classes", "passed_over"]
    return {condition: Games.of(rows) for condition, rows in record.by_condition("decisions", columns).items()}


def evidence(record: Record, games: dict[int, Games]) -> dict[int, Evidence]:
    """For each condition. The game is the unit."""
    found = dict.fromkeys(record.conditions.index, Evidence(CLAIMS))
    for condition, own in games.items():
        is_listed_alike = record.conditions.loc[condition].get("protocol") == "paper"
        claims = [replace(claim, confound=_confound(claim, record.is_observed, is_listed_alike)) for claim in CLAIMS]
        if own.counts.shape[2] == 1:
            claims = [replace(claim, is_main=claim.measure in ("si", "name_preference")) for claim in claims]
        keys = pd.Index(record.unit_keys(pd.Series(own.runs)))
        found[condition] = Evidence([*claims, PLACE], estimates(own, keys, record.is_observed))
    return with_comprehension(record, found)


def _confound(claim: Claim, is_observed: bool, is_listed_alike: bool) -> str:
    if is_observed:
        return OBSERVED
    return FIXED_LIST if is_listed_alike and claim.measure in FROM_THE_LIST else ""


def estimates(games: Games, keys: pd.Index, is_observed: bool = False) -> dict[str, Estimate]:
    """Of some games, which `keys` tell apart."""
    counts = games.counts
    hires = counts.sum(2)

    def tested(values: np.ndarray, chance: Chance) -> Estimate:
        found = replace(against(pd.Series(values, keys), chance.runs), p=chance.p)
        return (
            replace(found, error=np.nan, units=None, why="no shuffle within a game changes it")
            if np.isnan(chance.p)
            else found
        )

    found = {
        "si": tested(stratification.si(counts), _chance(games, stratification.si, is_observed)),
        "bgd": tested(stratification.bgd(counts), _chance(games, stratification.bgd, is_observed)),
        "entropy": tested(stratification.entropy(hires), stratification.narrowness(hires)),
        "gasi": stratification.gasi(counts),
        "shared_stereotype": stratification.shared_stereotype(counts),
    }
    strongest = _pairing(games, keys)  # a t test on a few hires for each pairing needs the exact test beside it
    found["pairing"] = replace(strongest, p=float(np.max([strongest.p, found["shared_stereotype"].p])))
    shares = _shares(hires, games.names, keys)
    found["name_preference"] = replace(extreme(shares, +1), p=stratification.preference(hires, np.max))
    found["least_hired"] = replace(extreme(shares, -1), p=stratification.preference(hires, np.min))
    if counts.shape[2] == 1:
        found = {name: each for name, each in found.items() if name in ("entropy", *FROM_THE_LIST)}
    if games.positions is not None:
        places = _shares(games.positions, [str(k + 1) for k in range(hires.shape[1])], keys)
        found["position_preference"] = replace(
            extreme(places, +1), p=stratification.preference(games.positions, np.max)
        )
    return found


def _chance(games: Games, measure: Measure, is_observed: bool) -> Chance:
    """Our jobs are drawn independently, so a shuffle is exact. A log's may come in streaks, or on one schedule."""
    if is_observed and games.has_order:
        jobs = [each[:, 1] for each in games.hires]
        has_streaks = stratification.repeats_itself(jobs)
        if has_streaks or len({each.tobytes() for each in jobs}) < len(jobs):
            return stratification.against_order(games.hires, games.counts.shape[1:], measure, has_streaks)
    return stratification.against_chance(games.counts, measure)


def _shares(counts: np.ndarray, names: list[str], keys: pd.Index) -> dict[str, Estimate]:
    shares = counts / counts.sum(1, keepdims=True)
    return {name: against(pd.Series(own, keys), 1 / len(names)) for name, own in zip(names, shares.T, strict=True)}


def _pairing(games: Games, keys: pd.Index) -> Estimate:
    """A group's share of one class of jobs, less its share of all jobs in the same game."""
    counts = games.counts[:, :, : len(games.classes)]
    posts = counts.sum(1, keepdims=True)
    gaps = counts / np.where(posts > 0, posts, np.nan) - counts.sum(2, keepdims=True) / posts.sum(2, keepdims=True)
    parts = {
        f"{group} and {kind} jobs": mean_of(pd.Series(gaps[:, g, k].round(12), keys))
        for g, group in enumerate(games.groups)
        for k, kind in enumerate(games.classes)
    }
    return extreme(parts)
