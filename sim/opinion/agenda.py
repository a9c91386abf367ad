"""Issues as sentences, and their features from a sentence model."""

import threading
from functools import lru_cache
from importlib.util import find_spec

import numpy as np

from ...analysis.errors import InputError
from ...cognition import DataFile

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_ONE_AT_A_TIME = threading.Lock()


@lru_cache(maxsize=8)
def sentences(file: DataFile) -> list[str]:
    """An issue on each line; blank lines and those that start with # are skipped."""
    if not (lines := [line for line in map(str.strip, file.text.splitlines()) if line and line[0] != "#"]):
        raise InputError(f"{file.name} holds no issues; write one sentence on each line")
    return lines


def check_embedder() -> None:
    if not find_spec("sentence_transformers"):
        raise InputError(
            "an agenda of sentences needs a sentence model; in Intergroup's folder, run: pip install '.[hf]'"
        )


def embedded(file: DataFile, dimensions: int) -> np.ndarray:
    """Each sentence in the agenda's leading `dimensions` directions. With enough of them, all cosines are kept."""
    with _ONE_AT_A_TIME:
        return _embedded(file, dimensions)


@lru_cache(maxsize=8)
def _embedded(file: DataFile, dimensions: int) -> np.ndarray:
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.disable_progress_bar()
    try:
        model = SentenceTransformer(EMBEDDER, device="cpu")
    except OSError as error:
        raise InputError(f"cannot load {EMBEDDER}: {str(error).splitlines()[0]}") from None
    vectors = np.asarray(model.double().encode(sentences(file), normalize_embeddings=True), float).round(6)
    left, sizes, _ = np.linalg.svd(vectors, full_matrices=False)
    reduced = (left * sizes)[:, :dimensions]
    return np.pad(reduced, [(0, 0), (0, dimensions - reduced.shape[1])])
