"""A regression on rows that come in clusters."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from .estimates import t_test


def gee(rows: pd.DataFrame, outcome: str, factors: Sequence[str], cluster: str) -> pd.DataFrame | str:
    """Generalized estimating equations on the yes-or-no `factors` that vary and all their interactions, or why not.

    Errors have Mancl and DeRouen's correction for few clusters, and tests use t with one degree fewer than clusters.
    """
    from statsmodels.genmod.generalized_estimating_equations import GEE

    if (clusters := rows[cluster].nunique()) < 3:
        return "one cluster" if clusters == 1 else "too few clusters"
    varying = [name for name in factors if rows[name].nunique() > 1]
    terms = [list(term) for size in range(len(varying) + 1) for term in combinations(varying, size)]
    design = np.column_stack([rows[term].all(axis=1) for term in terms]).astype(float)
    values = rows[outcome].to_numpy(float)
    if np.allclose(design @ np.linalg.lstsq(design, values)[0], values):
        return "no variance"
    try:
        fit = GEE(values, design, rows[cluster].to_numpy()).fit(cov_type="bias_reduced")
    except (np.linalg.LinAlgError, ValueError):
        return "a term rests on a single cluster"
    tests = [t_test(value, error, clusters - 1, clusters) for value, error in zip(fit.params, fit.bse, strict=True)]
    return pd.DataFrame(
        [test.cells() for test in tests], index=pd.Index([" x ".join(term) or "intercept" for term in terms])
    )
