"""Opinions in fewer coordinates: learning never leaves the span of the agenda, so the kernel works inside it."""

import numpy as np

from .by_issue import MAX_ISSUES
from .population import Population

WELL_CONDITIONED = 1e-2
"""The least ratio of the agenda's singular values at which stances give the weights back without loss."""


def span(issues: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the agenda, which may hold repeated or dependent issues."""
    _, sizes, directions = np.linalg.svd(issues, full_matrices=False)
    return directions[sizes > 1e-12 * sizes[0]]


class Coordinates:
    """The cheapest that are exact for a population: its stances on the issues, a basis of their span, or its own."""

    def __init__(self, population: Population) -> None:
        self.population = population
        issues = population.issues
        self.by_issue = False
        self.down = self.up = np.eye(issues.shape[1])
        """Weights are `down` @ w in these coordinates, and a change in them is `up` @ change in w."""
        if len(issues) <= MAX_ISSUES or len(issues) < issues.shape[1]:
            self._reduce()
        self.issues = issues @ self.up

    def _reduce(self) -> None:
        issues = self.population.issues
        left, sizes, directions = np.linalg.svd(issues, full_matrices=False)
        if len(issues) == len(sizes) <= MAX_ISSUES and sizes[-1] > WELL_CONDITIONED * sizes[0]:
            down, up = issues, directions.T @ (left / sizes).T
        else:
            down = directions[sizes > 1e-12 * sizes[0]]
            up = down.T
        if not self._is_implicit(up):
            inside = self.population.covariance @ down.T
            if np.abs(inside - up @ (down @ inside)).max() > 1e-9:
                return  # a covariance set by hand ties the span to the rest of the space
        self.down, self.up, self.by_issue = down, up, down is issues

    def _is_implicit(self, up: np.ndarray) -> bool:
        """Whether the population's covariance is known only as what was learned in these coordinates."""
        learned = self.population.learned
        return "covariance" not in vars(self.population) and (learned is None or np.array_equal(learned[0], up))

    def opinions(self) -> tuple[np.ndarray, np.ndarray]:
        """The population's weights and covariances."""
        population = self.population
        weights = population.weights @ self.down.T
        if not self._is_implicit(self.up):
            return weights, self.down @ population.covariance @ self.down.T
        change = population.learned[1] if population.learned else np.zeros((len(weights), 1, 1))
        return weights, self.down @ self.down.T + change

    def write_back(self, weights: np.ndarray, covariance: np.ndarray) -> None:
        """Make these the population's `opinions`, and leave what lies outside the span as it is."""
        population = self.population
        population.weights += (weights - population.weights @ self.down.T) @ self.up.T
        if self._is_implicit(self.up):
            population.learned = self.up, covariance - self.down @ self.down.T
        else:
            population.covariance += self.up @ (covariance - self.opinions()[1]) @ self.up.T
