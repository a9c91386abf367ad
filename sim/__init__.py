"""The societies, as Mesa models. Each is imported when first named."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..cognition.registry import Registry

if TYPE_CHECKING:
    from .society import Society

SOCIETIES: "Registry[Society]" = Registry(
    "society",
    "intergroup.societies",
    {
        "opinion": "intergroup.sim.opinion.model:OpinionSociety",
        "hiring": "intergroup.sim.hiring.model:HiringCity",
        "matrix": "intergroup.sim.allocation.matrix.model:MatrixSchool",
        "budget": "intergroup.sim.allocation.budget.model:BudgetSchool",
        "election": "intergroup.sim.consensus.model:Election",
        "exclusion": "intergroup.sim.consensus.model:Exclusion",
        "quiz": "intergroup.sim.consensus.model:Quiz",
        "probe": "intergroup.sim.probe.model:Probe",
    },
)


def __dir__() -> list[str]:
    return ["Member", "SOCIETIES", "Society", *(entry.attr for entry in SOCIETIES.ours.values())]


def __getattr__(name: str) -> Any:
    if name in ("Member", "Society"):
        return getattr(import_module(f".{name.lower()}", __name__), name)
    return SOCIETIES.exported(name)
