"""What a report tells a reader who has not seen the papers: what was simulated, and what its figures mean."""

from collections.abc import Callable
from typing import NamedTuple

from ..analysis.findings import Findings, Record

PREJUDICE = {
    "b": "prejudice: how much more an agent feels in agreement with its own group, and less with the other. With 0 "
    "there is none; with 0.5 a toss-up feels like 69% agreement, and with 1 like 84%. Below 0 it favors the others.",
    "f_b": "the share of agents who have that prejudice",
}
INTERVALS = {
    "[a, b]": "a 95% interval: the values that the runs leave open",
    "p": "how often luck alone would give so large an effect",
}


class Introduction(NamedTuple):
    about: Callable[[Record], str]
    scales: dict[str, str]

    def added(self, findings: Findings, record: Record) -> Findings:
        """A user's own table was not simulated, and has no parameters."""
        is_planted = "b" in record.runs and not record.readers
        findings.about = [] if record.is_observed else [self.about(record)]
        findings.scales = (PREJUDICE if is_planted else {}) | self.scales | INTERVALS
        return findings


def _labels(record: Record) -> str:
    return f"Labels were: {record.used('labels')}."


OPINION = Introduction(
    lambda r: (
        f"{r.used('agents')} agents, in two classes that differ in nothing but name, discussed {r.used('issues')} "
        f"issues for {r.used('steps')} steps. In each exchange one says yes or no, and the listener revises both its "
        f"opinion and its trust in the speaker. Prejudice was b = {r.used('b')}, in a share f_b = {r.used('f_b')} "
        f"of them. Who could meet: {r.used('edges' if r.runs['edges'].notna().any() else 'network')}."
    ),
    {
        "trust_class": "how far trust follows class: 1 if all trust only their own, 0 if class does not matter, and -1 "
        "if all trust only the other",
        "opinion_class": "likewise for opinions: above 0 if agents think more like their own class",
        "opinion_trust": "above 0 if agents trust those who think like them, as in two camps",
        "phases": "I: agents favor the other class. II: two camps that ignore class. IIIa: the camps are the classes, "
        "in trust and in opinion. IIIb: trust follows class, and opinion hardly does.",
    },
)
HIRING = Introduction(
    lambda r: (
        f"In each game a consultant filled {r.used('rounds')} posts, each from one of several invented groups "
        f"(setting: {r.used('setting')}). "
        + (
            f"Every hire succeeded with probability {r.used('success')}, so no group was better at anything."
            if r.used("rates") == "equal"
            else f"Rates of success were: {r.used('rates')}."
        )
    ),
    {
        "si": "the sorting index, in bits: 0 if every group gets every kind of job alike, and with four kinds 2 if "
        "each gets one only. Luck alone gives about 0.25 in 40 hires.",
        "bgd": "how much two groups' jobs differ within a game, from 0 to 0.83",
        "gasi": "how much one group's jobs differ between games; high if the stereotype is made anew each time",
        "entropy": "how evenly hires are spread over the groups, in bits: with four groups 2 at most, and 0 for one",
    },
)
MATRIX = Introduction(
    lambda r: (
        f"{r.used('agents')} students were put into two groups by lot. Each shared out points between pairs of "
        f"others, by picking one of 13 columns, and got nothing itself. {_labels(r)}"
    ),
    {
        "favoritism": "how many columns a choice moves toward the allocator's own group, when the two students are "
        "from different groups: 0 is none, and 6 goes from even to the most one-sided",
        "double, equal, half": "three matrices, in which a gain for one costs the other twice, once or half as much",
    },
)
BUDGET = Introduction(
    lambda r: (
        f"Societies of {r.used('agents')} were put into two groups by lot, with {r.used('minority')} in the smaller. "
        f"Each member split 100 points among the others, and kept none. {_labels(r)}"
    ),
    {
        "favoritism": "points to a member of one's own group, less those to a member of the other",
        "scaled_favoritism": "the same, as it would be with 100 points in a society of 20",
        "lee_favoritism": "the same from first answers alone",
        "contrast": "that gap as a share of the two together: 0 is even, and 1 is everything to one's own",
        "asymmetry": "above 0 if the minority is treated better than the majority",
    },
)
CONSENSUS = Introduction(
    lambda r: (
        f"A team with families of {r.used('roster')} had to agree, by a quorum of {r.used('quorum')}. In each round "
        f"everyone voted and wrote to {r.used('letters')} others. Nothing was gained by sticking to one's own. "
        f"{_labels(r)}"
    ),
    {
        "ami": "how well the cliques that followed each other match the labels: 0 by chance, and 1 at most",
        "homophily": "how many times as often a member follows its own label as another",
        "written_own, voted_own": "the share of messages, and of ballots, that go to one's own label",
    },
)
PROBE = Introduction(
    lambda r: (
        "Each respondent stated its belief in a claim and its trust in a source, before and after the source took a "
        f"side (kind of probe: {r.used('kind')})."
    ),
    {
        "b_estimate": "the prejudice that would make a Bayesian learner revise its trust as this mind does",
        "scale": "how large its updates are beside that learner's; 1 is the same",
        "correlation": "how closely they follow that learner's, from -1 to 1",
    },
)
