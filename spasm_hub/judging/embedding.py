"""Texts as vectors, for the metrics that compare meanings."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from spasm_hub.common.language_detection import other_language
from spasm_hub.common.progress import notice
from spasm_hub.judging.metric import Context
from spasm_hub.recipes.default_models import ENGLISH, MULTILINGUAL

if TYPE_CHECKING:
    import numpy as np


async def embed_texts(texts: Sequence[str], context: Context) -> np.ndarray | None:
    """A unit vector for each text. None if there is no text, or the embedder cannot read them."""
    import numpy as np  # It would delay the first request of every run.

    assert context.embedder
    if not texts:
        return None
    is_english_only = context.recipe.embedder_spec.model == ENGLISH["embedder"]
    if is_english_only and other_language(" ".join(texts)):
        _say_why_null()
        return None
    vectors = np.array((await context.embedder.embed(texts)).vectors)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


@cache
def _say_why_null() -> None:
    notice(
        "Scores that compare meanings are null for text that is not in English, the only language "
        f"that the embedder reads. Set `language`, or judge.embedder: {MULTILINGUAL['embedder']}."
    )
