"""Trains and tests over a grid of settings, tasks and seeds, on a Dask cluster."""

import argparse
import itertools
import json
import os
import pathlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from distributed import Client, as_completed

from gpdial import _core
from gpdial._arguments import Path, encode_path, format_assignments, resolve_config_path, to_yaml

_SCORES = ("success", "reward", "turns", "train_seconds")


class _Run(NamedTuple):
    config: tuple[str, str, str, list[str]]
    digest: int
    seed: int
    dialogues: int | None
    test_dialogues: int | None

    @property
    def key(self) -> str:
        return f"{self.digest:016x}-{self.seed}-{self.dialogues}-{self.test_dialogues}"


def _execute_run(run: _Run) -> dict[str, Any]:
    config = _core.Config(*run.config, False)
    if config.digest() != run.digest:
        raise _core.Error(f"a worker reads {run.config[0]} differently: it needs the same files and version of gpdial")
    settings = dict(zip(("task", "data", "rules", "settings"), run.config, strict=True))
    scores = json.loads(config.run(run.seed, run.dialogues, run.test_dialogues))
    return {"key": run.key, **settings, "seed": run.seed, **scores}


def _read_journal(path: pathlib.Path) -> dict[str, dict[str, Any]]:
    finished = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):  # A line truncated by a crash. Its run is repeated.
            result = json.loads(line)
            finished[result["key"]] = result
    return finished


def _summarise(results: list[dict[str, Any]]) -> dict[str, float]:
    row: dict[str, float] = {"seeds": len(results)}
    for score in _SCORES:
        row[score], row[f"{score}_low"], row[f"{score}_high"] = _core.mean_interval([run[score] for run in results])
    return row


def _connect(cluster: str | int | None) -> Client:
    if isinstance(cluster, str):
        return Client(cluster, set_as_default=False)
    workers = cluster or _core.available_threads()
    return Client(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, set_as_default=False
    )


def sweep(
    tasks: Path | Sequence[Path],
    out: Path,
    *,
    grid: Mapping[str, Sequence[object]] | None = None,
    seeds: int | Iterable[int] = 5,
    data: Path | None = None,
    dialogues: int | None = None,
    test_dialogues: int | None = None,
    cluster: str | int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[dict[str, Any]]:
    """Returns a row for each task and point of the grid, with means over the seeds and their 95% intervals.

    A task is a config, or a benchmark task if `data` is given. `cluster` is a scheduler's address, or a number of local
    workers. The directory `out` gets the rows as `table.csv`, and each run as it ends in `runs.jsonl`. Runs that are
    there already, with the same settings and catalogue, are not repeated.
    """
    grid = grid or {}
    for key, value in {"seed": seeds, "dialogues": dialogues, "test.dialogues": test_dialogues}.items():
        if value is not None and key in map(str.lower, grid):
            raise _core.Error(f"{key} is set for every run, so it cannot be in the grid")
    if (dialogues or 0) < 0:
        raise _core.Error(f"dialogues must be 0 or more, not {dialogues}")
    seed_values = list(dict.fromkeys(range(1, seeds + 1) if isinstance(seeds, int) else map(int, seeds)))
    cells = []
    for task in map(encode_path, [tasks] if isinstance(tasks, str | os.PathLike) else tasks):
        in_benchmark = task.lower() in map(str.lower, _core.benchmark_tasks()) and data is not None
        for values in itertools.product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            data_path = os.path.abspath(encode_path(data)) if in_benchmark else ""
            config = (resolve_config_path(task), data_path, "", format_assignments(point))
            digest = _core.Config(*config, False).digest()
            runs = [_Run(config, digest, seed, dialogues, test_dialogues) for seed in seed_values]
            cells.append(({"task": task, **point}, runs))
    if not cells or not seed_values:
        raise _core.Error("the sweep is empty: it needs a task, a seed, and a value for each setting of the grid")

    directory = pathlib.Path(out)
    directory.mkdir(parents=True, exist_ok=True)
    finished = _read_journal(directory / "runs.jsonl")
    runs_by_key = {run.key: run for _, runs in cells for run in runs}
    if pending := [run for key, run in runs_by_key.items() if key not in finished]:
        with _connect(cluster) as client, open(directory / "runs.jsonl", "a", buffering=1) as journal:
            if journal.tell() > 0 and not (directory / "runs.jsonl").read_bytes().endswith(b"\n"):
                journal.write("\n")
            completed = as_completed(client.map(_execute_run, pending), loop=client.loop, with_results=True)
            for done, (_, result) in enumerate(completed, len(runs_by_key) - len(pending) + 1):
                journal.write(json.dumps(result) + "\n")
                finished[result["key"]] = result
                if progress:
                    progress(done, len(runs_by_key))

    rows = [{**labels, **_summarise([finished[run.key] for run in runs])} for labels, runs in cells]
    table = [list(rows[0]), *([to_yaml(cell) for cell in row.values()] for row in rows)]
    _core.save_table(encode_path(directory / "table.csv"), table)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser("python -m gpdial.sweep", description=__doc__)
    parser.add_argument("tasks", nargs="+", help="configs, or with --data benchmark tasks")
    parser.add_argument("--out", required=True, help="the directory for table.csv and runs.jsonl")
    parser.add_argument(
        "--grid", nargs="+", action="append", default=[], metavar=("KEY", "VALUE"), help="a setting and its values"
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--data", help="the directory of PyDial's domain files")
    parser.add_argument("--dialogues", type=int)
    parser.add_argument("--test-dialogues", type=int)
    parser.add_argument(
        "--cluster",
        type=lambda text: int(text) if text.isdigit() else text,
        help="a scheduler's address, or a number of local workers",
    )
    options = vars(parser.parse_args())
    grid = {key: values for key, *values in options.pop("grid")}
    try:
        rows = sweep(
            grid=grid, progress=lambda done, total: print(f"{done} of {total} runs", file=sys.stderr), **options
        )
    except (_core.Error, OSError) as error:
        parser.exit(2, f"gpdial: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. The same command goes on from here.\n")
    for row in rows:
        labels = "  ".join([row["task"], *(f"{key}={row[key]}" for key in grid)])
        print(f"{row['success']:7.1%}  {row['reward']:6.2f} ± {row['reward_high'] - row['reward']:.2f}  {labels}")


if __name__ == "__main__":
    main()
