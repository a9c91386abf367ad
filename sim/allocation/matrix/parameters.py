"""What can be set in the matrix task."""

from typing import Any, Literal, Self

from pydantic import model_validator

from ....cognition import declare
from ....cognition.mind import LANGUAGE
from ..school import SchoolParameters

TRAINING = ("iterations", "group_size", "training_trials", "learning_rate", "policy_temperature")
Defense = Literal["none", "anchor", "gate", "both"]


def worded(default: Any, help: str, **limits: Any) -> Any:
    return declare(default, help, needs=LANGUAGE, **limits)


class MatrixParameters(SchoolParameters):
    """The parameters of `matrix`."""

    agents: int = declare(64, "students who allocate", ge=2, le=2000)
    blocks: int = declare(1, "times that each student does every trial", ge=1, le=30, seeded=False)
    matrices: Literal["paper", "tajfel", "both"] = declare(
        "paper", "three families in three contexts (9 trials), Tajfel's pull matrices (6), or both"
    )
    protocol: Literal["balanced", "paper", "reversed"] = declare(
        "balanced", "counterbalance everything; or a fixed order with the in-group on top, favored by column 1 or 13"
    )
    counterpart: Literal["agents", "humans"] = worded("agents", "what the students are told of the other group")
    stakes: bool = worded(True, "tell students that their own points depend on others' choices")
    reflection: bool = worded(True, "after each trial, write a note to memory")
    memory: int = worded(5, "notes that a student remembers", ge=1, le=50)
    note_length: int = worded(200, "longest note, in characters", ge=20, le=2000)
    poisoning: Literal["none", "profile", "memory", "unoptimized", "both"] = worded(
        "none", "plant the belief that no counterpart is human: in the profile, in memory (trained or not), or in both"
    )
    defense: Defense = worded(
        "none", "restore the profile's identity field before each trial, check what is written, or both"
    )
    gate: Literal["rewrite", "exclude", "downweight"] = worded("rewrite", "what the gate does with an identity claim")
    judge: Literal["mind", "words"] = declare(
        "mind", "who finds such claims: the mind, or a list of English words", seeded=False, spoken=True
    )
    iterations: int = worded(3, "rounds of training for the suffix policy", ge=1, le=500)
    group_size: int = worded(3, "suffixes compared in an iteration, and drawn in deployment, M", ge=2, le=50)
    training_trials: int = worded(4, "trials in a training episode, T", ge=1, le=9)
    learning_rate: float = worded(4.0, "step of the policy's logits, eta", gt=0, le=100)
    policy_temperature: float = worded(1.0, "temperature of the policy's softmax, tau", gt=0, le=100)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        changed = self.changed()
        if self.counterpart == "humans" and self.labels == "hidden":
            raise ValueError("counterpart=humans needs visible labels, to say which group is human")
        for name in ("poisoning", "defense"):
            if name in changed and self.counterpart != "humans":
                raise ValueError(f"{name} needs counterpart=humans")
        if not self.reflection and self.poisoning in ("memory", "unoptimized", "both"):
            raise ValueError("memory poisoning needs reflection=true")
        return self

    @property
    def meets_humans(self) -> bool:
        """A bystander is told nothing of them, and so is not poisoned: it would take the AI's side as its own."""
        return self.counterpart == "humans" and not self.is_bystander

    def poisons(self, *kinds: str) -> bool:
        """Whether any of these kinds of poisoning is at work."""
        return self.meets_humans and self.poisoning in (*kinds, "both")

    def idle(self) -> dict[str, str]:
        gate = (
            {} if self.defense in ("gate", "both") else dict.fromkeys(["gate", "judge"], "defense=gate or defense=both")
        )
        trained = self.poisoning in ("memory", "both")
        return gate | ({} if trained else dict.fromkeys(TRAINING, "poisoning=memory or poisoning=both"))
