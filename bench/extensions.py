"""The comparisons of docs/extensions.md, each over ten seeds. Needs the Python package and the command."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gpdial
from gpdial.gym import DialogueEnv

SEEDS = range(1001, 1011)
DOMAINS = {"CR": "CamRestaurants", "SFR": "SFRestaurants", "LAP": "Laptops11"}
# From den Hengst, Hoogendoorn, van Harmelen and Bosman (2019).
LAY_SLOTS = {
    "CR": ["pricerange"],
    "SFR": ["pricerange", "allowedforkids", "goodformeal"],
    "LAP": ["utility", "pricerange", "weightrange", "warranty", "isforbusinesscomputing"],
}


def print_summary(title: str, measure: Callable[[int], dict[str, float]]) -> None:
    """Prints each figure's mean over the seeds, and its standard error."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(measure, SEEDS))
    print(title)
    for name in runs[0]:
        values = [run[name] for run in runs]
        mean, error = statistics.mean(values), statistics.stdev(values) / len(values) ** 0.5
        print(f"  {name:36}{mean:8.3f} ± {error:.3f}  from {min(values):.3f} to {max(values):.3f}", flush=True)


def train(config: str | None, seed: int, settings: dict[str, Any], **options: Any) -> gpdial.Agent:
    return gpdial.train(config, seed=seed, threads=1, settings={"outlook.dialogues": 0, **settings}, **options)


def measure_reward(config: str | None, seed: int, settings: dict[str, Any], **options: Any) -> float:
    return float(train(config, seed, settings, **options).training["reward"])


def get_rules_path(data: Path, domain: str) -> str:
    return str(data.resolve() / f"{DOMAINS[domain]}-rules.json")


def outlook(_: Path) -> None:
    def measure(seed: int) -> dict[str, float]:
        metrics = {}
        learned = gpdial.train("restaurants", seed=seed, threads=1, settings={"test.dialogues": 1})
        handcrafted = gpdial.Agent("handcrafted", config="laptops", settings={"seed": seed})
        for name, agent in {"learned": learned, "handcrafted": handcrafted}.items():
            check = gpdial.evaluate(agent, dialogues=5000, outlook=True, threads=1)["outlook"]
            errors = (abs(quintile["predicted"] - quintile["actual"]) for quintile in check["fifths"])
            metrics[f"{name}, worst fifth's error"] = max(errors)
            metrics |= {f"{name}, foresight by {signal}": area for signal, area in check["foresight"].items()}
        return metrics

    print_summary("State values: learned on restaurants, handcrafted on laptops", measure)


def build_kernel_terms(context: Sequence[str] = (), keys: Sequence[str] = (), variance: float = 64) -> list[Any]:
    """The default kernel's three terms, reading `context` too, and each behind a delta on `keys`."""
    state_term: dict[str, Any] = {"matern32": {"over": ["dialogue", *context], "lengthscale": 3, "variance": variance}}
    action_term = {"matern32": {"over": ["dialogue", *context, "action.slot"], "lengthscale": 3, "variance": 4}}
    return [
        {"product": [{"delta": {"over": keys}}, state_term]} if keys else state_term,
        {"product": [{"delta": {"over": [*keys, "action.type"]}}, action_term]},
        {"delta": {"over": [*keys, "action.advised"]}},
    ]


def groups(data: Path) -> None:
    group = ["context.group"]
    by_slot = {"delta": {"over": [*group, "action"], "variance": 1}}
    kernels = {
        "no context": build_kernel_terms(),
        "context in the state": build_kernel_terms(context=["context"]),
        "a learner per group": build_kernel_terms(keys=group),
        "shared and per group": [*build_kernel_terms(), build_kernel_terms(keys=group, variance=2)[0], by_slot],
    }

    def measure(seed: int, dialogues: int) -> dict[str, float]:
        metrics = {}
        for domain, slots in LAY_SLOTS.items():
            users = {"layperson": {"goals": {"slots": slots}}, "expert": {}}
            settings: dict[str, Any] = {"domain": get_rules_path(data, domain), "groups": users}
            settings |= {"context.group": list(users), "test.dialogues": 2000}
            for name, terms in kernels.items():
                with_kernel = settings | {"learner.kernel": {"sum": terms}}
                metrics[f"{domain}, {name}"] = measure_reward("restaurants", seed, with_kernel, dialogues=dialogues)
        return metrics

    print_summary("Groups, 200 dialogues", lambda seed: measure(seed, 200))
    print_summary("Groups, 4,000 dialogues", lambda seed: measure(seed, 4000))


def personal(_: Path) -> None:
    def measure(seed: int) -> dict[str, float]:
        with_context = measure_reward("personal", seed, {}, dialogues=1000)
        blind = measure_reward("personal-blind", seed, {}, dialogues=1000)
        return {"personal": with_context, "personal-blind": blind, "gain": with_context - blind}

    print_summary("The bundled groups, 1,000 dialogues", measure)


def planning(_: Path) -> None:
    def measure(seed: int) -> dict[str, float]:
        metrics = {}
        for dialogues in (50, 4000):
            planned = train("model-based", seed, {}, dialogues=dialogues).training
            metrics[f"{dialogues}, model-based"] = planned["reward"]
            model_free_reward = measure_reward("restaurants", seed, {}, dialogues=dialogues)
            metrics[f"{dialogues}, gain"] = planned["reward"] - model_free_reward
            for name, errors in planned["transition_errors"].items():
                metrics |= {f"{dialogues}, {name}, {output}": error for output, error in errors.items()}
        return metrics

    print_summary("Planning, on restaurants", measure)


def transfer(data: Path) -> None:
    def measure(seed: int) -> dict[str, float]:
        metrics = {}
        with tempfile.TemporaryDirectory() as directory:
            source = Path(directory) / "source.gpd"
            train("restaurants", seed, {"domain": get_rules_path(data, "SFR"), "test.dialogues": 1}, out=source)
            files = [get_rules_path(data, domain) for domain in DOMAINS]
            together = train("restaurants", seed, {"domain": files}).training["domains"]
            for domain, scores in zip(DOMAINS, together, strict=True):
                settings, handcrafted = {"domain": get_rules_path(data, domain)}, scores["handcrafted"]["reward"]
                transferred = gpdial.evaluate(source, config="restaurants", settings=settings, seed=seed, threads=1)
                metrics[f"{domain}, trained on SFR"] = transferred["reward"] - handcrafted
                metrics[f"{domain}, trained on all three"] = scores["reward"] - handcrafted
                if domain != "SFR":
                    for name, resume in {"SFR and then 100": source, "100 alone": None}.items():
                        reward = measure_reward("restaurants", seed, settings, dialogues=100, resume=resume)
                        metrics[f"{domain}, {name}"] = reward - handcrafted
        return metrics

    print_summary("Transfer: reward above the handcrafted policy's", measure)


def serve(policy: Path, log: Path, users: DialogueEnv, dialogues: int, seed: int) -> None:
    command = ["gpdial", "serve", str(policy), "--stdio", "--explore", "--seed", str(seed), "--log", str(log)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message: object) -> Any:
            assert server.stdin and server.stdout
            print(json.dumps({"id": "a", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        for _ in range(dialogues):
            _, info = users.reset()
            while "ending" not in info:
                *_, info = users.step(send(acts=[{"act": act, "score": score} for act, score in users.heard])["act"])
            send(end=True, success=info["is_success"])


def logs(_: Path) -> None:
    def measure(seed: int) -> dict[str, float]:
        test_settings = {"test.noise.error_rate": 0.3}
        with tempfile.TemporaryDirectory() as directory:
            policy, log = Path(directory) / "policy.gpd", Path(directory) / "log.jsonl"
            clean = test_settings | {"noise.error_rate": 0}
            noisy = test_settings | {"noise": {"error_rate": 0.3, "perfect": 0, "set": "A"}}
            metrics = {"trained without noise": measure_reward("restaurants", seed, clean, out=policy)}
            metrics["trained at 30%"] = measure_reward("restaurants", seed, noisy)
            users = DialogueEnv(users="test", settings=test_settings)
            users.reset(seed=seed + len(SEEDS))
            serve(policy, log, users, 500, seed)
            for name, dialogues in {"from the log": None, "from the log, with no rehearsal": 0}.items():
                metrics[name] = measure_reward(None, seed, {}, resume=policy, from_log=log, dialogues=dialogues)
        return metrics

    print_summary("Learning from 500 logged dialogues at 30% error, on restaurants", measure)


def main() -> None:
    jobs = {job.__name__: job for job in (outlook, personal, planning, transfer, logs, groups)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of PyDial's domain files")
    parser.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    arguments = parser.parse_args()
    for name in arguments.only:
        jobs[name](arguments.data)


if __name__ == "__main__":
    main()
