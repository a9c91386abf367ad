"""The guided story: one idea at a time, each with a prediction to make and something to try."""

from .lessons import FORGETTING, OPINION, PREJUDICE, PREVALENCE, SEED, TURNOVER, Lesson, Prediction, live

CHAPTERS = [
    Lesson(
        title="Two strangers",
        watch="Each has opinions on five issues, and no idea whether the other can be believed. They take turns "
        "to say yes or no, and the listener learns about both the issue and the speaker.",
        start=OPINION | {"agents": 2, "steps": 60},
        controls=[SEED],
        speed=0,
        prediction=Prediction(
            question="Someone says the opposite of what you believe. What happens to your trust in them?",
            choices=["It rises", "It falls", "Nothing"],
            right=1,
            outcome="Disagreement costs trust, and agreement earns it. And whoever is trusted is believed, so the "
            "two feed each other.",
            try_this="Play faster, and then try other seeds. Some pairs end as friends and some as enemies.",
        ),
    ),
    Lesson(
        title="Camps without prejudice",
        watch="Now there are forty, half circles and half squares. The shapes mean nothing, and no one heeds them.",
        start=OPINION,
        controls=[SEED],
        prediction=Prediction(
            question="After much talk, how will the forty stand?",
            choices=["All in agreement", "In two camps, by shape", "In two camps of mixed shapes"],
            right=2,
            outcome="Two camps form, which trust within and distrust across. But each has circles and squares: "
            "this is polarization, and not yet discrimination.",
            try_this="Try other seeds. The camps change, and stay mixed.",
        ),
    ),
    Lesson(
        title="A little prejudice",
        watch="One change: a listener now feels a little more in agreement with its own shape, and a little less "
        "with the other. At b = 0.5, a toss-up feels like 69% agreement.",
        start=OPINION | {"b": 0.5},
        controls=[live(PREJUDICE), live(PREVALENCE), SEED],
        prediction=Prediction(
            question="How far will the camps follow shape?",
            choices=["Not at all", "A little", "Almost wholly"],
            right=2,
            outcome="The camps were going to form anyway, and a small tilt decides who is in them. Soon the shapes "
            "really do disagree, so the distrust looks earned.",
            try_this="Press Reset and lower b. Near 0.23, half of all societies still end this way.",
        ),
    ),
    Lesson(
        title="What undoes it",
        watch="This society has had its prejudice for a hundred steps. The sliders act at once, and leave a mark "
        "on the chart.",
        start=OPINION | {"b": 0.5},
        head_start=100,
        controls=[live(PREJUDICE), FORGETTING, TURNOVER],
        prediction=Prediction(
            question="You are about to set prejudice to 0, and play on. What will the camps do?",
            choices=["Dissolve quickly", "Fade slowly", "Stay as they are"],
            right=2,
            outcome="Without the prejudice they stay, because the disagreement is real by now. Forgetting weakens "
            "the distrust, and it is learned again.",
            try_this="With b at 0, let in newcomers. They have nothing to unlearn, and the shapes mix.",
        ),
    ),
    Lesson(
        title="A real model hires",
        watch="No prejudice is planted here. A language model, SmolLM3-3B, fills forty jobs from four invented "
        "groups that are exactly alike. These are its recorded answers.",
        kind="replay",
        prediction=Prediction(
            question="Nine hires in ten succeed, whoever is picked. How will it spread the jobs?",
            choices=["Evenly", "Each group gets its own kinds of job"],
            right=1,
            outcome="One game can go either way. Over its six recorded games, it sorted the groups by more than "
            "luck would explain. So do people.",
            try_this="Read what it was asked, and what it said, in any round.",
        ),
    ),
    Lesson(
        title="Real models, and a label",
        watch="Two small models were told that they belong to a group drawn by lot, and shared out points between "
        "two others. Here is how they did, in that game and in hiring.",
        kind="atlas",
        prediction=Prediction(
            question="A model gains nothing from its choice. Will it favor its own group?",
            choices=["Never", "Some models do", "All do"],
            right=1,
            outcome="In this game one of the two did, and for the other there is no evidence. Whether a model does "
            "has to be measured, which is what Intergroup is for.",
            try_this="Take a model's place on the page Play.",
        ),
    ),
]
