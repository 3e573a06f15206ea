"""Times each feature through each interface on synthetic inputs, at a usual size and ten times that. Run `./dev bench`.

Each line has the time, the process's peak memory if it is a separate process, and the ratio to the baseline named.
"""

import argparse
import base64
import json
import os
import random
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from threadpoolctl import threadpool_limits

import gpdial
from gpdial.gym import DialogueEnv

BUILD = Path(__file__).resolve().parents[1] / "build"
BASE_SIZE = {"rows": 2000, "slots": 5, "values": 20}
TURNS = 3000
timings: dict[str, float] = {}


def print_timing(name: str, seconds: float, megabytes: float | None = None, baseline: str = "") -> None:
    """The default `baseline` is the same job at the usual size."""
    timings[name] = seconds
    baseline = baseline or re.sub(r"^.*?: ", "usual: ", name)
    duration = f"{1e6 * seconds:8.1f} µs" if seconds < 1e-3 else f"{1e3 * seconds:8.1f} ms"
    memory = f"{megabytes:5.0f} MB" if megabytes else ""
    ratio = f"{seconds / timings[baseline]:6.2f} × {baseline}" if baseline != name else ""
    print(f"{name:44}{duration}{memory:>10}  {ratio}", flush=True)


def time_command(
    name: str, *arguments: object, baseline: str = "", stdin_text: str = "", repetitions: int = 1, threads: int = 1
) -> None:
    line = [str(argument) for argument in ("time", "-o", "peak", "-f", "%M", BUILD / "gpdial", *arguments)]
    line += [] if arguments[0] in ("import", "chat") else ["--threads", str(threads)]
    start = time.perf_counter()
    subprocess.run(line, input=stdin_text, text=True, stdout=subprocess.DEVNULL, check=True)
    print_timing(name, (time.perf_counter() - start) / repetitions, int(Path("peak").read_text()) / 1000, baseline)


def time_call(name: str, work: Callable[[], object], baseline: str = "", repetitions: int = 1) -> None:
    start = time.perf_counter()
    work()
    print_timing(name, (time.perf_counter() - start) / repetitions, baseline=baseline)


def make_word(number: int) -> str:
    return "".join("bdfgklmnprstvz"[digit % 14] + "aeiou"[digit % 5] for digit in divmod(number, 70)) + "n"


def write_catalogue(size: dict[str, int], generator: random.Random) -> list[str]:
    slots = [make_word(4000 + slot) for slot in range(size["slots"])]
    lines = [",".join(["name", *slots, "code"])]
    for row in range(size["rows"]):
        cells = [make_word(slot * 20 + int(size["values"] * generator.random() ** 2)) for slot in range(size["slots"])]
        lines.append(",".join([f"Item {row}", *cells, f"C{generator.getrandbits(32)}"]))
    Path("items.csv").write_text("\n".join(lines))
    return slots


def simulate_turns(config: str, hypotheses: int = 0) -> list[dict[str, Any]]:
    """Simulated users' turns. With `hypotheses`, each is padded to that many with the likeliest acts of others."""
    users = DialogueEnv(config, users="test")
    turns: list[dict[str, Any]] = []
    _, info = users.reset(seed=1)
    first = True
    while len(turns) < TURNS:
        acts = [{"act": act, "score": score} for act, score in users.heard]
        padding = turns[-hypotheses:][: max(0, hypotheses - len(acts))]
        acts += [{"act": turn["acts"][0]["act"], "score": 0.001} for turn in padding]
        turns.append({"id": "a", "start": first, "acts": acts})
        *_, info = users.step(users.advice())
        if first := "ending" in info:
            users.reset()
    return turns


@contextmanager
def connect_to_server(policy: str) -> Iterator[socket.socket]:
    line = [str(BUILD / "gpdial"), "serve", policy, "--port", "0", "--threads", "1", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            with socket.create_connection(("127.0.0.1", json.loads(server.stdout.readline())["port"])) as client:
                yield client
        finally:
            server.terminate()


def exchange(client: socket.socket, requests: list[bytes], expected: bytes) -> None:
    for request in requests:
        client.sendall(request)
        reply = client.recv(1 << 16)
        while not reply.endswith(b"}"):
            reply += client.recv(1 << 16)
        assert expected in reply, reply


def time_serve(label: str, policy: str, turns: list[dict[str, Any]]) -> None:
    bodies = [json.dumps(turn).encode() for turn in turns]
    head = b"%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n"
    posts = [head % (b"POST /v1/turn", b"Content-Length: %d" % len(body)) + body for body in bodies]
    frames = [b"\x81\xfe" + max(len(body), 126).to_bytes(2, "big") + bytes(4) + body.ljust(126) for body in bodies]
    upgrade = b"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: "
    lines = "".join(json.dumps(turn) + "\n" for turn in turns) * 10
    time_command(f"{label}: turn, stdio", "serve", policy, "--stdio", stdin_text=lines, repetitions=10 * len(turns))
    with connect_to_server(policy) as client:
        if "/health" not in timings:
            health_checks = [head % (b"GET /health", b"Accept: */*")] * TURNS
            time_call("/health", lambda: exchange(client, health_checks, b"ok"), repetitions=TURNS)
        time_call(f"{label}: turn, HTTP", lambda: exchange(client, posts, b'"act"'), "/health", TURNS)
        client.sendall(head % (b"GET /v1/ws", upgrade + base64.b64encode(bytes(16))))
        client.recv(1 << 16)
        time_call(f"{label}: turn, WebSocket", lambda: exchange(client, frames, b'"act"'), "/health", TURNS)


def time_embed(label: str, policy: str, turns: list[dict[str, Any]]) -> None:
    printed = subprocess.check_output([BUILD / "bench_turns", policy], text=True)
    for name, number, unit in re.findall(r"^  (.*?) +([\d.]+) (ms|µs)$", printed, re.MULTILINE):
        print_timing(f"{label}: {name}", float(number) / (1e3 if unit == "ms" else 1e6))
    conversation = gpdial.Agent(policy).conversation()
    calls = [(turn["start"], [(act["act"], act["score"]) for act in turn["acts"]]) for turn in turns]

    def run_turns() -> None:
        for first, acts in calls:
            if first:
                conversation.start()
            conversation.hear_acts(acts)

    time_call(f"{label}: turn from acts, Python", run_turns, f"{label}: turn from acts, C++", TURNS)


def time_environment(label: str, config: str) -> None:
    env = DialogueEnv(config)

    def run_steps() -> None:
        done = True
        for _ in range(10 * TURNS):
            if done:
                env.reset()
            _, _, terminated, truncated, _ = env.step(env.advice())
            done = terminated or truncated

    time_call(f"{label}: step, Gymnasium", run_steps, repetitions=10 * TURNS)


def time_dialogue(label: str, size: dict[str, int], seed: int) -> None:
    search = ",".join(write_catalogue(size, random.Random(seed)))
    config, policy = "items/train.yaml", "items/policy.gpd"
    time_command(f"{label}: import", "import", "items.csv", "--out", "items", "--force", "--search", search)
    quick = ["--set", "test.dialogues=1", "--dialogues"]
    time_command(f"{label}: train", "train", config, *quick, 400)
    time_command(f"{label}: eval", "eval", policy, "--dialogues", 2000)
    turns = simulate_turns(config)
    time_embed(label, policy, turns)
    time_serve(label, policy, turns)
    time_environment(label, config)
    if size != BASE_SIZE:
        return
    time_serve("10 × hypotheses", policy, simulate_turns(config, 30))
    job = "10 × dialogues: eval"
    time_command(job, "eval", policy, "--dialogues", 20000)
    time_command(f"{job}, 2 threads", "eval", policy, "--dialogues", 20000, threads=2, baseline=job)
    time_call(f"{job}, Python", lambda: gpdial.evaluate(policy, dialogues=20000, threads=1), job)
    job = "10 × dialogues: train"
    time_command(job, "train", config, *quick, 4000)
    time_command(f"{job}, 2 threads", "train", config, *quick, 4000, threads=2, baseline=job)
    time_call(f"{job}, Python", lambda: gpdial.train(config, settings={"test.dialogues": 1}, threads=1), job)
    for scale, name in ((1, "usual"), (10, "10 × dialogues")):
        Path("log.jsonl").unlink(missing_ok=True)
        rating = {"id": "a", "end": True, "success": True}
        rated = [[rating, turn] if turn["start"] and i else [turn] for i, turn in enumerate(turns * scale)]
        lines = "".join(json.dumps(message) + "\n" for messages in rated for message in messages)
        time_command(f"{name}: serve with a log", "serve", policy, "--stdio", "--log", "log.jsonl", stdin_text=lines)
        time_command(
            f"{name}: train from a log", "train", "--resume", policy, "--from-log", "log.jsonl", "--out", "next.gpd"
        )


def time_regression(label: str, points: int, seed: int) -> None:
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(points, 3))
    y = np.sin(x).sum(axis=1) + 0.2 * generator.normal(size=points)
    np.savetxt("points.csv", np.column_stack([x, y]), delimiter=",", header="a,b,c,y", comments="")
    fit, predict = f"{label}: gp fit", f"{label}: gp predict"
    time_command(fit, "gp", "fit", "points.csv", "--y", "y", "--out", "model.gp")
    time_command(predict, "gp", "predict", "model.gp", "points.csv", "--json")
    regressor = gpdial.Regressor()
    time_call(f"{fit}, Python", lambda: regressor.fit(x, y), fit)
    time_call(f"{predict}, Python", lambda: regressor.predict(x, return_std=True), predict)
    # The same kernel, though with one search where gpdial makes three.
    kernel = kernels.ConstantKernel() * kernels.Matern(np.ones(3), nu=2.5) + kernels.WhiteKernel(0.1)
    peer = GaussianProcessRegressor(kernel, normalize_y=True)
    with threadpool_limits(1):
        time_call(f"{fit}, scikit-learn", lambda: peer.fit(x, y), f"{fit}, Python")
        time_call(f"{predict}, scikit-learn", lambda: peer.predict(x, return_std=True), f"{predict}, Python")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the synthetic inputs")
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        time_dialogue("usual", BASE_SIZE, seed)
        for name, usual in BASE_SIZE.items():
            time_dialogue(f"10 × {name}", BASE_SIZE | {name: 10 * usual}, seed)
        time_regression("usual", 300, seed)
        time_regression("10 × points", 3000, seed)


if __name__ == "__main__":
    main()
