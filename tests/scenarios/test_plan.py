import pytest
from hypothesis import given
from hypothesis import strategies as st

from intergroup.analysis.errors import InputError
from intergroup.cognition import Mind
from intergroup.scenarios.planning.plan import Plan
from intergroup.scenarios.planning.study import load, shipped


def plan(study="opinion", mind=None, replicates=1, seed=None, **parameters):
    return Plan(load(study).changed(parameters, mind, replicates=replicates, seed=seed))


def seeds(**arguments):
    made = plan(**arguments)
    return [run.seed for run in made.runs(set(), made.entrants)]


@given(st.integers(0, 40))
def test_a_typed_value_is_the_cell_of_a_range(cell):
    assert seeds(b=f"{cell / 10 - 2:.1f}", f_b=1) == [seeds(b="-2:2:41")[cell]] == seeds(b=cell * 0.1 - 2)


def test_seeds_leave_out_length_and_mind_and_nothing_else():
    assert seeds() == seeds(steps=9) == seeds(mind="random") == seeds(b=-0.0, agents="40")
    others = [*seeds(replicates=2), *seeds(seed=1), *seeds(b=1), *seeds(agents=41)]
    assert len(set(others)) == 5 and max(others) < 2**53


def test_replicates_are_scheduled_whole():
    made = plan(b="0,1", mind=["bayes", "hebbian"], replicates=2)
    assert [(run.replicate, run.condition) for run in made.runs({1}, made.entrants)] == [
        (0, 0), (0, 2), (0, 3), (1, 0), (1, 1), (1, 2), (1, 3),
    ]  # fmt: skip


def test_identity_covers_what_affects_results():
    def mine(value):
        class Mine(Mind):
            def __init__(self):
                self.value = value

            def decide(self, question):
                return self.value

        return Mine()

    class Mine(Mind):
        def decide(self, question):
            return 1

    same = [plan(), plan(b=0), plan(b="0,0.0"), plan(replicates=5), plan(**{"analysis.alignment": 0.3})]
    different = [plan(), plan(steps=9), plan(seed=1), plan(mind="hebbian"), plan(mind="hebbian", **{"mind.rate": 0.1})]
    different += [plan(mind=mine(1)), plan(mind=mine(2)), plan(mind=Mine())]
    assert len({each.identity for each in same}) == 1 and plan(mind=mine(1)).identity == different[5].identity
    assert len({each.identity for each in different}) == len(different)


@pytest.mark.parametrize("name", shipped())
def test_every_shipped_study_plans(name):
    title = shipped()[name].title
    assert Plan(load(name).changed({}, "openai:any" if "(needs" in title else None)).total > 0 and title


def test_a_study_file_crosses_conditions_with_parameters_and_reads_files_beside_it(tmp_path):
    (tmp_path / "study").mkdir()
    (ties := tmp_path / "study/ties.csv").write_text("source,target\na,b\nb,c\n")
    (study := tmp_path / "study/mine.toml").write_text(
        'society = "opinion"\n[parameters]\nb = "0:1:3"\n'
        '[[conditions]]\nedges = "ties.csv"\n[[conditions]]\nagents = 6\n'
    )
    made = plan(study)
    assert [run.parameters.agents for run in made.runs(set(), made.entrants)] == [3, 3, 3, 6, 6, 6]
    ties.write_text("source,target\na,b\na,c\n")
    assert plan(study).identity != made.identity


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('society = "opinion"\n[parameters]\nedges = "../secret.csv"', "only read files beside it"),
        ('society = "opinion"\nminds = ["openai:m@http://127.0.0.1:1"]', "cannot name a server"),
        ('society = "hiring"\n[parameters]\nmind.system = "@../secret.txt"', "only read files beside it"),
        ('society = "hiring"\n[parameters]\nwording = "../secret.toml"', "only read files beside it"),
        ('society = "hiring"\n[parameters]\nmind.version = "1"', "cannot set mind.version"),
        ('society = "os:system"', "unknown society"),
        ('society = "opinion"\nb = 1', r"go under \[parameters\]"),
        ("society = opinion", "not valid TOML"),
        ('society\u00a0= "opinion"', "line 1.*has a no-break space"),
        ("\nsociety = \u201copinion\u201d", "line 2.*has a left double quotation mark"),
        ("", "names no society"),
    ],
)
def test_a_study_file_is_only_data(text, cause, tmp_path):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        plan("study.toml")
