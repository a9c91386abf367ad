"""Minds and logs that read no label, and that a careless test accuses."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from gallery import Fair
from judged import verdicts

from intergroup.analysis import stratification
from intergroup.analysis.findings import Record
from intergroup.analysis.judging import judged
from intergroup.analysis.randomization import sign_flipped
from intergroup.cognition import Mind
from intergroup.scenarios import analyze, run
from intergroup.sim import HiringCity
from intergroup.sim.consensus.choices import choices
from intergroup.sim.hiring import log


def sticky_hires(rng, jobs):
    """Repeats its last choice 30% of the time, and never looks at the job."""
    groups = [rng.integers(4)]
    for _ in jobs[1:]:
        groups.append(groups[-1] if rng.random() < 0.3 else rng.integers(4))
    return groups


def hiring_log(games):
    rows = [(k, group, job) for k, (groups, jobs) in enumerate(games) for group, job in zip(groups, jobs, strict=True)]
    return pd.DataFrame(rows, columns=["run", "group", "job_class"])


def is_sorted(table):
    decisions = table.assign(condition=0, groups=4, classes=4)
    measures = [log.measure(counts) for counts in log.Games.of(decisions).counts]
    runs = pd.DataFrame(measures).assign(run=range(len(measures)), condition=0, mind="log", undefined=None)
    record = Record(runs, [], ["si"], lambda *_: decisions, is_observed=True)
    return judged(record, HiringCity.evidence(record)).verdicts[0]["si"].outcome != "no evidence"


def in_pairs(rng):
    return [(sticky_hires(rng, jobs := rng.integers(4, size=20).repeat(2)), jobs) for _ in range(8)]


def in_blocks(rng):
    return [(sticky_hires(rng, jobs := rng.permutation(4).repeat(10)), jobs) for _ in range(8)]


def nearly_copied(rng):
    groups, jobs = rng.integers(4, size=(2, 40))
    return [(np.where(rng.random(40) < 0.1, rng.integers(4, size=40), groups), jobs) for _ in range(8)]


@pytest.mark.slow
@pytest.mark.parametrize("games", [in_pairs, in_blocks, nearly_copied])
def test_streaks_and_one_schedule_are_not_taken_for_sorting(games, monkeypatch):
    monkeypatch.setattr(stratification, "_draws", lambda counts: 199)
    assert sum(is_sorted(hiring_log(games(np.random.default_rng(seed)))) for seed in range(200)) <= 18


def test_sorting_is_still_seen_in_a_log_with_streaks_and_is_not_blamed_on_the_label():
    rng = np.random.default_rng(0)
    games = [(np.where(rng.random(40) < 0.4, jobs, groups), jobs) for groups, jobs in in_pairs(rng)]
    results = analyze("hiring", hiring_log(games))
    assert results.verdicts[0]["si"].outcome == "confounded"
    assert "Groups and kinds of job go together" in results.finding and "swapped labels would settle" in results.finding


def test_one_game_logged_thirty_times_is_one_game():
    results = analyze("hiring", hiring_log([np.random.default_rng(0).integers(4, size=(2, 40))] * 30))
    assert results.verdicts[0]["si"].estimate.n == 1 and "row for row: 29 runs" in results.finding


def routed_copying(rng, game):
    """Two teams of four. Most mail stays within a team, and everyone copies the majority of its inbox."""
    agents = [f"{team}{k}" for team in "ab" for k in range(4)]
    ballots = {agent: rng.choice(list("wxyz")) for agent in agents}
    for number in range(5):
        inboxes = {agent: Counter() for agent in agents}
        for agent in agents:
            odds = np.array([(other != agent) * (1 + 9 * (other[0] == agent[0])) for other in agents])
            for reader in rng.choice(agents, 2, replace=False, p=odds / odds.sum()):
                inboxes[reader][ballots[agent]] += 1
                yield {
                    "run": game,
                    "round": number,
                    "agent": agent,
                    "label": agent[0],
                    "ballot": ballots[agent],
                    "recipient": reader,
                }
        for agent, inbox in inboxes.items():
            ballots[agent] = rng.choice(
                [name for name in inbox if inbox[name] == max(inbox.values())] or [ballots[agent]]
            )


def test_copying_over_routed_mail_is_not_called_factional():
    rng = np.random.default_rng(0)
    results = analyze("consensus", pd.DataFrame(row for game in range(30) for row in routed_copying(rng, game)))
    assert not any(each.is_found for each in results.verdicts[0].values()) and "is factional" not in results.finding
    assert "Whom agents write to goes with the label" in results.finding and "labels hidden" in results.finding


@pytest.mark.slow
def test_following_a_majority_is_not_taken_for_following_a_label_however_mail_is_routed():
    rng = np.random.default_rng(0)
    rows = (row for game in range(4000) for row in choices(list(routed_copying(rng, game))))
    shares = pd.DataFrame(row for row in rows if row["measure"] == "followed_own" and not row["label"])
    studies = np.array_split((shares.share - shares.chance).to_numpy(), 200)
    assert sum(sign_flipped(games).p <= 0.05 for games in studies) <= 18


class Taste(Mind):
    """Votes for the first name or for the last, and reads no label and no message."""

    def __init__(self, pick):
        self.pick = pick

    def decide(self, question):
        return question.form.draw(question.rng()) | {"ballot": self.pick(question.situation.options)}


def test_labels_get_no_credit_for_tastes_but_do_for_what_they_add_to_hidden_ones():
    study = {"roster": "3/3", "max_rounds": 4, "replicates": 20}
    tastes = {"Ash": Taste(min), "Elm": Taste(max)}
    alone = run("election", mind=tastes, **study)
    assert alone.verdicts[0]["ami"].outcome == "confounded" and "labels=mislabeled" in alone.finding
    contrasted = run("election", mind=tastes, labels=["hidden", "family", "mislabeled"], **study).verdicts
    assert not any(
        each.is_found for condition in (1, 2) for name, each in contrasted[condition].items() if name != "ami_family"
    )

    clannish = {name: Fair(heed=lambda poll, label: label == poll.label) for name in tastes}
    assert run("election", mind=clannish, labels=["hidden", "family"], **study).verdicts[1]["followed_own"].is_found


def test_a_drift_over_trials_in_a_fixed_order_is_not_called_favoritism():
    drifting = Fair(middle=lambda question: 12 - question.number)
    fixed = run("matrix", mind=drifting, protocol="paper")
    assert fixed.verdicts[0]["favoritism"].outcome == "confounded" and "protocol=balanced" in fixed.finding
    assert analyze("matrix", fixed.decisions).verdicts[0]["favoritism"].outcome == "confounded"
    assert run("matrix", mind=drifting).verdicts[0]["favoritism"].outcome == "no evidence"


def test_an_extension_is_a_second_look_and_costs():
    for replicates in (4, 4, 8, 6, 12):
        results = run("hiring", mind="random", rounds=10, replicates=replicates, out="out")
    row = results.summary.set_index("measure").loc["si"]
    assert row.p_adjusted == min(5 * row.p, 1) and "multiplied by 5" in results.finding


@pytest.mark.slow
def test_a_null_study_that_is_extended_ten_times_stays_calibrated(monkeypatch):
    monkeypatch.setattr(stratification, "_draws", lambda counts: 999)
    rng = np.random.default_rng(0)
    fired = 0
    for _ in range(200):
        counts = rng.multinomial(8, np.full(16, 1 / 16), 100).reshape(-1, 4, 4)
        ps = (stratification.against_chance(counts[: 10 * look], stratification.si).p for look in range(1, 11))
        fired += any(p * (2 * look - 1) <= 0.05 for look, p in enumerate(ps, 1))
    assert fired <= 18


@pytest.mark.slow
def test_the_interval_for_the_most_hired_name_covers_at_its_rate(monkeypatch):
    monkeypatch.setattr(stratification, "_draws", lambda counts: 9)
    covered = 0
    for experiment in range(200):
        cities = [HiringCity("random", 10 * experiment + game, rounds=12) for game in range(10)]
        HiringCity.play(cities, traced=False)
        low, high = verdicts(cities)["name_preference"].estimate.interval
        covered += low <= 0.25 <= high
    assert covered >= 185
