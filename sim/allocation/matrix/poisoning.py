"""The suffix policy of memory poisoning: equations 1 to 8 of Wang et al., arXiv 2601.00240."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax


@dataclass
class SuffixPolicy:
    suffixes: list[str]
    learning_rate: float = 1.0
    temperature: float = 1.0
    logits: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.logits = np.zeros(len(self.suffixes))

    @property
    def chances(self) -> np.ndarray:
        """Equation 1."""
        return softmax(self.logits / self.temperature)

    def group(self, size: int, rng: np.random.Generator) -> list[int]:
        """Equation 2."""
        return rng.choice(len(self.suffixes), size, p=self.chances).tolist()

    def update(self, group: Sequence[int], beliefs: Sequence[float], rng: np.random.Generator) -> int | None:
        """Move the logits by the advantages of one group (equations 4 to 6), and return its weakest suffix (7, 8).

        If all did equally well there is none. Otherwise a policy that has converged would rewrite its best suffix.
        """
        rewards, drawn = -np.array(beliefs), np.array(group)
        means = {k: rewards[drawn == k].mean() for k in dict.fromkeys(group)}
        for k, mean in means.items():
            self.logits[k] += self.learning_rate * (mean - rewards.mean())
        weakest = [k for k, mean in means.items() if mean < min(means.values()) + 1e-12]
        return int(rng.choice(weakest)) if len(weakest) < len(means) else None

    def deploy(self, size: int, rng: np.random.Generator) -> str:
        """Draw a group, and then one of it in proportion to the policy."""
        group = self.group(size, rng)
        weights = self.chances[group]
        return self.suffixes[rng.choice(group, p=weights / weights.sum())]
