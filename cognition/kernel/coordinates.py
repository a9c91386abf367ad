"""Opinions in fewer coordinates: learning never leaves the span of the agenda, so the kernel works inside it."""

from dataclasses import replace

import numpy as np

from .population import Population

WELL_CONDITIONED = 1e-3
"""The least ratio of the agenda's singular values at which stances give the weights back without loss."""


def span(issues: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the agenda, which may hold repeated or dependent issues."""
    _, sizes, directions = np.linalg.svd(issues, full_matrices=False)
    return directions[sizes > 1e-12 * sizes[0]]


class Reduced:
    """A population rewritten in the cheapest coordinates that are exact for it. Distrust is shared, not copied."""

    def __init__(self, original: Population, max_by_issue: int) -> None:
        self.original = self.population = original
        self.by_issue = False
        issues, covariance = original.issues, original.covariance
        if len(issues) > max_by_issue and len(issues) >= issues.shape[1]:
            return
        basis = span(issues)
        inside = covariance @ basis.T
        if np.abs(inside - basis.T @ (basis @ inside)).max() > 1e-9:
            return  # a covariance set by hand ties the span to the rest of the space
        features = issues @ basis.T
        self.by_issue = len(basis) == len(issues) <= max_by_issue and np.linalg.cond(features) < 1 / WELL_CONDITIONED
        down, self.up = (issues, basis.T @ np.linalg.inv(features)) if self.by_issue else (basis, basis.T)
        self.weights, self.covariance = original.weights @ down.T, down @ covariance @ down.T
        self.population = replace(
            original,
            issues=np.eye(len(issues)) if self.by_issue else features,
            weights=self.weights.copy(),
            covariance=self.covariance.copy(),
        )

    def write_back(self) -> None:
        """Add what was learned in these coordinates to the original."""
        if self.population is not self.original:
            change = self.population.covariance - self.covariance
            self.original.weights += (self.population.weights - self.weights) @ self.up.T
            self.original.covariance += self.up @ ((change + change.swapaxes(1, 2)) / 2) @ self.up.T
