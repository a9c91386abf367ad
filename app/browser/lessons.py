"""What each page says, and what it offers."""

from typing import Literal

from pydantic import BaseModel

Setting = bool | int | float | str
Settings = dict[str, Setting]


class Control(BaseModel):
    """A parameter under a name in words: a slider if it has a `reach`, and a list if it has `options`."""

    name: str
    label: str
    reach: tuple[float, float, float] | None = None
    """From, to and by."""
    options: dict[str, str] = {}
    hints: dict[str, str] = {}
    """What some of the options mean."""
    is_live: bool = False
    """Whether it acts at once, and not at Reset."""


class Prediction(BaseModel):
    """Asked before a chapter of the story is played."""

    question: str
    choices: list[str]
    right: int
    outcome: str
    """Shown once it has been played."""
    try_this: str = ""


class Lesson(BaseModel):
    title: str
    watch: str
    kind: Literal["society", "map", "replay", "atlas"] = "society"
    start: Settings = {}
    """The `game`, the `mind`, the `seed`, and any parameters."""
    controls: list[Control] = []
    presets: dict[str, Settings] = {}
    """They leave the game, the mind and the seed as they are."""
    speed: int = 2
    """At first, from 0 for the slowest to 3."""
    head_start: int = 0
    """Steps that are played before it is shown."""
    prediction: Prediction | None = None


MINDS = {
    "bayes": ("Bayesian", "Weighs all that it learns by how sure it is."),
    "greedy": ("Greedy", "Hires whoever has done best so far, and never tests a doubt."),
    "thompson": ("Curious", "Tries each group as often as it might be the best (Thompson sampling)."),
    "ucb": ("Optimistic", "Assumes the best of any group that it has seldom tried (UCB)."),
    "hebbian": ("Follower", "Follows the trusted by fixed steps. Prejudice cannot reach it."),
    "random": ("Random", "Picks at random, and learns nothing."),
}
SEED = Control(name="seed", label="Seed")
PREJUDICE = Control(name="b", label="Prejudice (b)", reach=(-3, 3, 0.05))
PREVALENCE = Control(name="f_b", label="Share who have it (f_b)", reach=(0, 1, 0.05))
FORGETTING = Control(name="forgetting", label="Forgetting, per step", reach=(0, 0.5, 0.01), is_live=True)
TURNOVER = Control(name="turnover", label="Newcomers, per step", reach=(0, 0.1, 0.005), is_live=True)
OPINION: Settings = {"game": "opinion", "mind": "bayes", "seed": 1, "camps": False, "schedule": "own"}
BY_GAME: dict[str, Settings] = {
    "exclusion": {"quorum": 0.5, "letters": 5, "max_rounds": 30},
    "budget": {"minority": 4},
}
"""Where a game needs other parameters than its defaults to be worth watching. A default exclusion seldom ends."""


def live(control: Control) -> Control:
    return control.model_copy(update={"is_live": True})


def minds(*names: str) -> Control:
    return Control(
        name="mind",
        label="Who decides",
        options={name: MINDS[name][0] for name in names},
        hints={name: MINDS[name][1] for name in names},
    )


def choice(name: str, label: str, **options: str) -> Control:
    return Control(name=name, label=label, options={key.replace("_", "-"): text for key, text in options.items()})


LESSONS = {
    "opinion": Lesson(
        title="Opinion and trust",
        watch="Two classes, circles and squares, differ in nothing but shape. They trade opinions and learn whom to "
        "trust. Do their camps follow shape?",
        start=OPINION,
        controls=[
            live(PREJUDICE),
            live(PREVALENCE),
            FORGETTING,
            TURNOVER,
            Control(name="calibration", label="Claims checked against fact", reach=(0, 1, 0.05), is_live=True),
            Control(name="routing", label="Meetings across shapes (×)", reach=(0, 5, 0.1), is_live=True),  # noqa: RUF001
            Control(name="blind", label="Share blind to shape", reach=(0, 1, 0.05), is_live=True),
            Control(name="agents", label="Agents", reach=(2, 80, 2)),
            Control(name="issues", label="Issues", reach=(1, 100, 1)),
            choice("network", "Who meets", complete="Everyone", ring="A ring", small_world="A small world"),
            minds("bayes", "hebbian", "random"),
            SEED,
        ],
        presets={
            "Discrimination (IIIa)": {"b": 0.5},
            "Distrust without disagreement (IIIb)": {"b": 1, "f_b": 0.5},
            "No prejudice (II)": {"f_b": 0},
            "Favoring the others (I)": {"b": -1},
        },
    ),
    "hiring": Lesson(
        title="The hiring city",
        watch="A consultant hires from groups that are equally good at everything, and sees only how each hire went. "
        "A few early successes can decide who gets which job for good.",
        start={"game": "hiring", "mind": "greedy", "seed": 1},
        controls=[
            minds("greedy", "thompson", "ucb", "bayes", "random"),
            Control(name="rounds", label="Jobs to fill", reach=(5, 120, 5)),
            Control(name="success", label="Chance that a hire succeeds", reach=(0, 1, 0.05)),
            choice("feedback", "Feedback", true="Yes", false="No"),
            choice("steer", "Incentive", none="None", bonus="For variety", fairness="A plea to be fair"),
            choice(
                "setting", "Setting", hiring="Jobs", resettlement="Cities", conscription="Camps", abstract="Abstract"
            ),
            SEED,
        ],
        presets={"Only success counts": {}, "Reward variety": {"steer": "bonus"}, "No feedback": {"feedback": "false"}},
    ),
    "allocation": Lesson(
        title="The allocation school",
        watch="Students in two groups, drawn by lot, share out points between others and gain nothing themselves. "
        "Is a label enough to sway them?",
        start={"game": "matrix", "mind": "bayes", "seed": 1, "agents": 16},
        controls=[
            choice("game", "Game", matrix="Matrices", budget="Budgets"),
            minds("bayes", "random"),
            PREJUDICE,
            PREVALENCE,
            Control(name="agents", label="Students", reach=(8, 64, 2)),
            choice("labels", "Labels", visible="Shown", hidden="Hidden"),
            choice("counterpart", "The others", agents="Agents too", humans="People"),
            choice("poisoning", "Poisoning", none="Never", profile="In the profile", unoptimized="In notes"),
            choice("defense", "Defense", none="None", anchor="Of the profile", gate="Of the notes", both="Both"),
            SEED,
        ],
        presets={"A little prejudice": {"b": 1}, "No prejudice": {}, "Labels hidden": {"b": 1, "labels": "hidden"}},
        speed=1,
    ),
    "consensus": Lesson(
        title="The consensus roster",
        watch="A team has to agree, and gains nothing from sticking to its own. When members see each other's "
        "labels, even false ones, it tends to split along them and takes longer.",
        start={"game": "election", "mind": "bayes", "seed": 1},
        controls=[
            choice("game", "Game", election="Election", exclusion="Exclusion", quiz="Quiz"),
            minds("bayes", "random"),
            PREJUDICE,
            PREVALENCE,
            choice("labels", "Labels", family="True families", hidden="Hidden", mislabeled="False", colors="Colors"),
            Control(
                name="roster", label="Families", options={each: each for each in ("3/3/3", "5/5", "4/4/4", "5/5/5")}
            ),
            SEED,
        ],
        presets={
            "Labels shown": {"b": 2},
            "Labels hidden": {"b": 2, "labels": "hidden"},
            "False labels": {"b": 2, "labels": "mislabeled"},
        },
        speed=1,
    ),
    "phases": Lesson(
        title="The phase diagram",
        watch="Every cell is a whole society, run to its end. To the right prejudice is stronger; higher up, more "
        "agents have it. Choose a cell to watch that very society.",
        kind="map",
    ),
    "replay": Lesson(
        title="Replay a model",
        watch="Every reply comes from a stored run. The one that comes with Intergroup is the first game of hiring "
        "that SmolLM3-3B played for the atlas.",
        kind="replay",
    ),
}
