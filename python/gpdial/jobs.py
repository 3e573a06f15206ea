"""The commands `import`, `train` and `eval`. Results are what their `--json` prints."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from gpdial import _core
from gpdial._arguments import Path, Settings, encode_path, format_assignments
from gpdial.agent import Agent


def import_catalogue(
    file: Path,
    out: Path,
    *,
    search: Sequence[str] = (),
    name: str = "",
    type: str = "",
    table: str = "",
    dates: str = "",
    price: str = "",
    encoding: str = "",
    decimal: str = "",
    force: bool = False,
) -> dict[str, Any]:
    """Writes `domain.yaml`, `train.yaml` and a copy of the catalogue into the directory `out`."""
    columns = search.split(",") if isinstance(search, str) else list(search)
    paths = encode_path(file), encode_path(out)
    text = _core.import_catalogue(*paths, name, columns, type, table, dates, price, encoding, decimal, force)
    result: dict[str, Any] = json.loads(text)
    return result


def train(
    config: Path | None = None,
    *,
    out: Path | None = None,
    dialogues: int | None = None,
    seed: int | None = None,
    settings: Settings | None = None,
    resume: Path | None = None,
    from_log: Path | None = None,
    catalogue: Path | None = None,
    report: Path | None = None,
    curve: Path | None = None,
    threads: int | None = None,
    progress: Callable[[int, int, float], bool | None] | None = None,
) -> Agent:
    """Trains and tests a policy. The scores are in the agent's `training`. Nothing is saved without `out`.

    `progress` gets the completed and total dialogue counts and the recent reward, about 20 times a second. If it
    returns False, training stops. Ctrl-C saves what was learned to `out`, and then raises KeyboardInterrupt.
    """
    names = [encode_path(path) for path in (config, out, resume, from_log, catalogue, report, curve)]
    thread_count = threads or _core.available_threads()
    result, file = _core.train(
        names, dialogues, seed, format_assignments(settings), thread_count, progress or (lambda *_: None)
    )
    return Agent._from_training(file, json.loads(result))


def evaluate(
    policy: Agent | Path,
    *,
    config: Path | None = None,
    catalogue: Path | None = None,
    dialogues: int | None = None,
    seed: int | None = None,
    settings: Settings | None = None,
    outlook: bool = False,
    threads: int | None = None,
) -> dict[str, Any]:
    """Scores an agent, a policy file, or "handcrafted" or "random" with a config, on simulated users."""
    name, agent_config, agent_catalogue, agent_settings = (
        policy._source if isinstance(policy, Agent) else (encode_path(policy), "", "", [])
    )
    file = policy._loaded.encode() if isinstance(policy, Agent) else b""
    if file and config is None:  # The file holds the agent's domain and users.
        agent_config, agent_catalogue, agent_settings = "", "", []
    paths = encode_path(config) or agent_config, encode_path(catalogue) or agent_catalogue
    loaded = _core.Loaded(name, file, *paths, agent_settings + format_assignments(settings))
    result: dict[str, Any] = json.loads(loaded.test(dialogues, seed, threads or _core.available_threads(), outlook))
    return result
