import csv
import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy import stats

import gpdial
from gpdial.sweep import sweep

GRID = {"learner.margin": [0, 0.5], "noise.error_rate": [[0, 0.3]]}
SMALL = {"grid": GRID, "seeds": 4, "dialogues": 300, "test_dialogues": 200}


@pytest.fixture(scope="module")
def expected():
    def reward(margin, seed):
        settings = {"learner.margin": margin, "test.dialogues": 200, "outlook.dialogues": 0}
        return gpdial.train("restaurants", dialogues=300, seed=seed, settings=settings).training["reward"]

    return np.array([[reward(margin, seed) for seed in range(1, 5)] for margin in GRID["learner.margin"]])


def test_two_workers_give_one_processs_results_though_one_is_killed(tmp_path, expected):
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())

        def kill(done, _):
            if done == 2:
                os.kill(victim, signal.SIGKILL)

        rows = sweep("restaurants", tmp_path, cluster=cluster.scheduler_address, progress=kill, **SMALL)
    assert [row["reward"] for row in rows] == pytest.approx(expected.mean(axis=1), abs=1e-12)
    assert rows[0]["reward_high"] == pytest.approx(stats.ttest_1samp(expected[0], 0).confidence_interval().high)
    with open(tmp_path / "table.csv") as table:
        assert [(row["noise.error_rate"], float(row["reward"])) for row in csv.DictReader(table)] == [
            ("[0, 0.3]", row["reward"]) for row in rows
        ]


def test_a_stopped_sweep_resumes_without_repeating_runs(tmp_path, expected):
    def stop(done, _):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep("restaurants", tmp_path, cluster=2, progress=stop, **SMALL)
    journal = tmp_path / "runs.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])
    calls = []
    rows = sweep("restaurants", tmp_path, cluster=2, progress=lambda done, _: calls.append(done), **SMALL)
    assert calls == [5, 6, 7, 8]
    assert [row["reward"] for row in rows] == pytest.approx(expected.mean(axis=1), abs=1e-12)
    assert sweep("restaurants", tmp_path, progress=pytest.fail, **SMALL) == rows
    with pytest.raises(gpdial.Error, match="margin"):
        sweep("restaurants", tmp_path, grid={"learner.margin": [-1]})
    with pytest.raises(gpdial.Error, match="cannot be in the grid"):
        sweep("restaurants", tmp_path, grid={"seed": [1, 2]})
