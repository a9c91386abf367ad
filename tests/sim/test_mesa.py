"""A Mesa user's own habits."""

import mesa
import pandas as pd
import pytest

from intergroup import sim
from intergroup.sim import SOCIETIES

SMALL = {
    "opinion": ({"agents": 8, "steps": 5}, "trust_class"),
    "hiring": ({"rounds": 12}, "si"),
    "matrix": ({"agents": 8}, "favoritism"),
    "budget": ({"agents": 10}, "favoritism"),
    "election": ({"b": 2}, "homophily"),
    "exclusion": ({"max_rounds": 4}, "success"),
    "quiz": ({}, "success"),
}


@pytest.mark.parametrize("name", SMALL)
def test_batch_run_ends_with_the_main_measure(name):
    kind, (parameters, measure) = SOCIETIES.load(name), SMALL[name]
    (row,) = mesa.batch_run(kind, parameters | {"seed": 3}, max_steps=100, display_progress=False)
    if name == "opinion":  # it has a row for step 0, as Mesa's examples do, and Mesa 3.3 then ends a row early
        parameters = parameters | {"steps": row["step"]}
    assert row[measure] == pytest.approx(kind(rng=3, **parameters).run().measures()[measure])


def test_a_users_own_collector_reads_the_model_and_its_agents():
    society = sim.OpinionSociety(rng=0, agents=8, steps=3)
    society.datacollector = mesa.DataCollector({"trust": lambda model: model.trust.mean()}, {"group": "group"})
    society.run_model()
    assert society.datacollector.get_model_vars_dataframe()["trust"].iloc[-1] == society.trust.mean()
    assert pd.Series(society.datacollector.get_agent_vars_dataframe()["group"]).value_counts().tolist() == [12, 12]


@pytest.mark.parametrize("name", SOCIETIES.ours)
def test_solaraviz_accepts_the_class_and_dir_lists_it(name):
    page = pytest.importorskip("mesa.visualization.solara_viz")
    kind = SOCIETIES.load(name)
    page._check_model_params(kind.__init__, {"seed": 1, "b": 0.5})
    assert kind.__name__ in dir(sim)
