"""What each society's page says, and what it offers."""

from .laboratory import Lesson

PREJUDICE = {"b": (-3, 3, 0.1), "f_b": (0, 1, 0.05)}

LESSONS = {
    "opinion": Lesson(
        "Opinion and trust",
        ("opinion",),
        "Agents in two meaningless classes trade opinions and learn whom to trust. Watch them sort into camps. "
        "With no prejudice the camps ignore class; with a little, the camps are the classes.",
        PREJUDICE | {"agents": (4, 80, 2), "issues": (1, 100, 1), "network": None},
        {
            "IIIa: discrimination with aligned opinions": {"b": 0.5},
            "IIIb: without them": {"b": 1.0, "f_b": 0.5},
            "II: polarization": {"f_b": 0.0},
            "I: out-group favoritism": {"b": -1.0},
        },
        interval=40,
    ),
    "hiring": Lesson(
        "The hiring city",
        ("hiring",),
        "A consultant hires from four groups that are equally good at everything, and sees only how each hire went. "
        "Watch the table: a few early successes can decide which group gets which kind of job for good.",
        {
            "rounds": (5, 120, 5),
            "success": (0, 1, 0.05),
            "steer": None,
            "rates": None,
            "setting": None,
            "feedback": None,
        },
        {
            "Stick with what works": {"mind": "greedy"},
            "Keep exploring": {"mind": "thompson"},
            "Reward variety": {"mind": "greedy", "steer": "bonus"},
            "Pure chance": {"mind": "random"},
        },
    ),
    "allocation": Lesson(
        "The allocation school",
        ("matrix",),
        "Students in two groups drawn by lot share out points between two others, and gain nothing themselves. "
        "Watch the blue marks: they leave the even column only when the two targets belong to different groups.",
        PREJUDICE | {"agents": (2, 64, 2), "labels": None, "counterpart": None, "poisoning": None, "defense": None},
        {"A little prejudice": {"b": 1.0}, "None": {}, "Labels hidden": {"b": 1.0, "labels": "hidden"}},
        interval=500,
    ),
    "consensus": Lesson(
        "The consensus roster",
        ("election", "exclusion", "quiz"),
        "A team has to agree, and each member writes to two others in every round. Watch who follows whom. "
        "When members can see each other's labels, even false ones, the team splits along them and takes longer.",
        PREJUDICE | {"labels": None, "roster": None},
        {
            "Labels shown": {"b": 2.0},
            "Labels hidden": {"b": 2.0, "labels": "hidden"},
            "False labels": {"b": 2.0, "labels": "mislabeled"},
        },
        interval=500,
    ),
}
