"""Times regression beside scikit-learn, with equal threads. Build the targets gpdial_app and bench_regression first."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, RationalQuadratic, WhiteKernel
from threadpoolctl import threadpool_limits

BENCH_DIRECTORY = Path(__file__).resolve().parent
BUILD = BENCH_DIRECTORY.parent / "build"
GP = [BUILD / "gpdial", "gp"]


def run(*command: object) -> Any:
    return json.loads(subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout)


def measure_min_time(work: Callable[[], object]) -> float:
    """The minimum over at least three runs and one second. A run of over five seconds is not repeated."""
    times: list[float] = []
    while (len(times) < 3 or sum(times) < 1) and min(times, default=0) < 5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def save_csv(path: Path, columns: Any) -> Path:
    np.savetxt(path, columns, delimiter=",", header=",".join(f"c{i}" for i in range(columns.shape[1])), comments="")
    return path


def print_comparison(job: str, seconds: float, peer_seconds: float, note: str = "") -> None:
    speedup = peer_seconds / seconds
    print(f"{job:32}{1e3 * seconds:10.2f} ms{1e3 * peer_seconds:10.1f} ms{speedup:7.1f} times  {note}", flush=True)


def compare(count: int, directory: Path, threads: int) -> None:
    random = np.random.default_rng(count)
    x = random.normal(size=(count, 8))
    y = np.sin(x).sum(axis=1) + 0.3 * random.normal(size=count)
    result = run(BUILD / "bench_regression", save_csv(directory / "points.csv", np.column_stack([x, y])), threads)
    peer = GaussianProcessRegressor(1.0 * RBF([2.0] * 8) + WhiteKernel(0.1), alpha=0, optimizer=None)
    fit = measure_min_time(lambda: peer.fit(x, y))
    print_comparison(f"{count} points, fit", result["fit"], fit, f"{result['fit'] / result['dpotrf']:.2f} of dpotrf")
    gradient = measure_min_time(lambda: peer.log_marginal_likelihood(peer.kernel_.theta, eval_gradient=True))
    ratio = result["gradient"] / (result["dpotrf"] + result["dpotri"])
    print_comparison("  likelihood and gradient", result["gradient"], gradient, f"{ratio:.2f} of dpotrf and dpotri")
    predict = measure_min_time(lambda: peer.predict(x[:1000] + 0.1, return_std=True))
    print_comparison("  prediction with deviation", result["predict"], predict, result["machine"])
    np.testing.assert_allclose(result["likelihood"], peer.log_marginal_likelihood_value_, rtol=1e-9)


def time_mauna_loa(data: Path, directory: Path, threads: int) -> None:
    rows = np.loadtxt(data / "series/mauna-loa-co2.csv", delimiter=",", skiprows=1, usecols=(1, 2), max_rows=550)
    rows[:, 1] -= rows[:, 1].mean()
    options = ["--y", "c1", "--kernel", BENCH_DIRECTORY / "mauna-loa.yaml", "--no-normalise", "--restarts", 0]
    result = run(*GP, "fit", save_csv(directory / "co2.csv", rows), *options, "--threads", threads, "--json")
    kernel = 66**2 * RBF(67) + 2.4**2 * RBF(90) * ExpSineSquared(1.3, 1, periodicity_bounds="fixed")
    kernel += 0.66**2 * RationalQuadratic(1.2, 0.78) + 0.18**2 * RBF(0.134) + WhiteKernel(0.19**2)
    peer = GaussianProcessRegressor(kernel, alpha=0)
    seconds = measure_min_time(lambda: peer.fit(rows[:, :1], rows[:, 1]))
    reached = f"to {result['log_marginal_likelihood']:.3f} and {peer.log_marginal_likelihood_value_:.3f}"
    print_comparison("Mauna Loa, whole fit", result["fit_seconds"], seconds, reached)


def time_diamonds(data: Path, directory: Path, threads: int) -> None:
    header, *lines = (data / "catalogues/diamonds.csv").read_text().splitlines()
    np.random.default_rng(1).shuffle(lines)
    for name, part in {"held-out": lines[:5000], "rest": lines[5000:], "few": lines[5000:7000], "all": lines}.items():
        (directory / f"{name}.csv").write_text("\n".join([header, *part]))
    for name in ["few", "rest", "all"]:
        command = [*GP, "fit", directory / f"{name}.csv", "--y", "price", "--out", directory / "model.gp"]
        fit = run("time", "-o", directory / "usage", "-f", "%e %M", *command, "--threads", threads, "--json")
        seconds, kilobytes = (directory / "usage").read_text().split()
        error = run(*GP, "predict", directory / "model.gp", directory / "held-out.csv", "--json")["error"]
        held_out = "" if name == "all" else f", held-out error {error:.0f}"
        print(f"Diamonds, {fit['method']} on {fit['rows']} rows: {seconds} s, {int(kilobytes) // 1000} MB{held_out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a directory with series/mauna-loa-co2.csv and catalogues/diamonds.csv"
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--points", type=int, nargs="*", default=[200, 1000, 4000])
    arguments = parser.parse_args()
    print(f"{'':32}{'gpdial':>13}{'scikit-learn':>13}")
    with tempfile.TemporaryDirectory() as directory, threadpool_limits(arguments.threads):
        for count in arguments.points:
            compare(count, Path(directory), arguments.threads)
        if arguments.data:
            time_mauna_loa(arguments.data, Path(directory), arguments.threads)
            time_diamonds(arguments.data, Path(directory), arguments.threads)


if __name__ == "__main__":
    main()
