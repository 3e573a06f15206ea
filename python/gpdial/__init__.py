"""Dialogue policies learned with Gaussian processes.

`gpdial.gym` needs Gymnasium, and `gpdial.sweep` needs Dask's distributed.
"""

from typing import TYPE_CHECKING

from gpdial._core import Error, Reply
from gpdial._core import version as __version__
from gpdial.agent import Agent, Conversation
from gpdial.jobs import evaluate, import_catalogue, train

if TYPE_CHECKING:
    from gpdial.regressor import Regressor
else:

    def __getattr__(name: str) -> type:
        """Imports `Regressor` on first use, because importing scikit-learn takes about a second."""
        if name != "Regressor":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from gpdial.regressor import Regressor

        return Regressor


__all__ = [
    "Agent",
    "Conversation",
    "Error",
    "Regressor",
    "Reply",
    "__version__",
    "evaluate",
    "import_catalogue",
    "train",
]
