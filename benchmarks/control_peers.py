"""The motor's loop around pyfuzzylite and scikit-fuzzy. control.py runs this with the peers' own interpreter."""

import json
import sys
import timeit
from itertools import product

import numpy as np
from scipy.linalg import expm

WORDS = ["negative", "zero", "positive"]
# The usual nine rules of a fuzzy PI controller.
TABLE = [(WORDS[a], WORDS[b], WORDS[np.sign(a + b - 2) + 1]) for a, b in product(range(3), repeat=2)]


def with_pyfuzzylite(path):
    import fuzzylite

    engine = fuzzylite.FllImporter().from_file(path)

    def decide(error, integral):
        engine.input_variable("error").value, engine.input_variable("integral").value = error, integral
        engine.process()
        return engine.output_variable("voltage").value

    return decide


def with_scikit_fuzzy(path):
    from skfuzzy import control

    error, integral = (control.Antecedent(np.linspace(-1, 1, 3), name) for name in ("error", "integral"))
    voltage = control.Consequent(np.linspace(-24, 24, 97), "voltage")
    for variable in (error, integral, voltage):
        variable.automf(names=WORDS)
    rules = [control.Rule(error[a] & integral[b], voltage[c]) for a, b, c in TABLE]
    system = control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)

    def decide(error, integral):
        system.inputs({"error": error.squeeze()[()], "integral": integral.squeeze()[()]})
        system.compute()
        return system.output["voltage"]

    return decide


def loop(decide, scenarios):
    """The speeds in all scenarios at once, with the motor stepped by its exact discrete form."""
    systems = scenarios["parameters"][:8].T.reshape(-1, 2, 4)
    advance = expm(0.01 * np.concatenate([systems, 0 * systems], axis=1))[:, :2]
    state, integral, speeds = np.zeros((4, len(systems))), 0.0, []
    for load, noise in zip(scenarios["disturbances"][:, 0], scenarios["noise"][:, 0], strict=True):
        error = scenarios["targets"][0] - state[0] - noise
        integral = integral + 0.01 * error
        speeds.append(state[0].tolist())
        state[2], state[3] = decide(error, integral), load
        state[:2] = np.einsum("sij,js->is", advance, state)
    return speeds


if __name__ == "__main__":
    found, scenarios = {}, dict(np.load(sys.argv[2]))
    for name, make in {"pyfuzzylite": with_pyfuzzylite, "scikit-fuzzy": with_scikit_fuzzy}.items():
        decide = make(sys.argv[1])
        seconds = min(timeit.repeat(lambda decide=decide: loop(decide, scenarios), number=1, repeat=2))
        found[name] = seconds, loop(decide, scenarios)
    print(json.dumps(found))
