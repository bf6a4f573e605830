"""What a notebook declares, and how given values are read."""

import math

import pytest

from swarmlib.protocol.notebooks import Notebook
from swarmlib.protocol.parameters import Parameters

FAFCM = Notebook("fafcm").parameters


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("datasets", "iris", ["iris"]),
        ("datasets", "[Iris, wine]", ["iris", "wine"]),
        ("datasets", "[]", []),
        ("methods", "fafcm", ["FAFCM"]),
        ("n_runs", 3.0, 3),
        ("n_runs", "3.0", 3),
        ("n_runs", "None", None),
        ("extras", "false", False),
        ("gamma", "1e-4", 0.0001),
        ("fcm_step", "none", "none"),
        ("label", "007", "007"),
        ("label", "no", "no"),
        ("label", "{a}'\"/b", "{a}'\"/b"),
        ("seed", "9007199254740993", 9007199254740993),
    ],
)
def test_parameters_are_read_as_meant(name, given, meant):
    value = FAFCM.resolve({name: given})[name]
    assert value == meant and type(value) is type(meant)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("n_runs", 2.5),
        ("n_runs", True),
        ("m", 1),
        ("gamma", math.nan),
        ("extras", "maybe"),
        ("methods", "FA"),
        ("n_jobs", 0),
        ("datasets", "[{a: b}]"),
    ],
)
def test_bad_parameters_are_named(name, given):
    with pytest.raises(ValueError, match=f"{name} must be"):
        FAFCM.resolve({name: given})


OWN = Parameters("""
rho = 0.5  # é, in (0, 1)
kind: str = "fast"
m = 3  # our name, but the user's meaning
mode = "a"  # in {a, b}
depth = None
weights = [1, 0.5]
methods = ["A", "Mine"]  # in {A, B}
derived = rho * 2
""")


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("rho", "0.25", 0.25),
        ("kind", "none", "none"),
        ("kind", 7, "7"),
        ("m", "-1", -1),
        ("mode", "B", "b"),
        ("depth", "3", 3),
        ("depth", "deep", "deep"),
        ("weights", "[2, 0.1]", [2, 0.1]),
        ("weights", "[1, 1]", [1, 1]),
        ("methods", "[mine, B]", ["Mine", "B"]),
    ],
)
def test_a_users_parameter_takes_its_rule_from_its_line(name, given, meant):
    value = OWN.resolve({name: given})[name]
    assert value == meant and type(value) is type(meant)


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("rho", "1", "a number above 0 and below 1"),
        ("rho", "much", "a number"),
        ("m", 2.5, "a whole number"),
        ("mode", "c", "'a' or 'b'"),
        ("methods", "C", "'A' or 'B' or 'Mine'"),
        ("derived", 1, "no parameter"),
    ],
)
def test_a_users_parameter_is_checked(name, given, cause):
    with pytest.raises(ValueError, match=cause):
        OWN.resolve({name: given})
