import pathlib

import pytest

import gpdial

QUICK = {"test.dialogues": 200, "outlook.dialogues": 100}


@pytest.fixture(scope="session")
def agent():
    return gpdial.train("restaurants", dialogues=100, settings=QUICK)


@pytest.fixture(scope="session")
def policy_file(agent, tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "restaurants.gpd"
    agent.save(path)
    return path


@pytest.fixture(scope="session")
def checkout():
    return pathlib.Path(__file__).resolve().parents[2]
