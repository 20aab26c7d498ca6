"""The built-in plants, each a module, and the forms of a user's own."""

from fuzzycore.errors import InputError, checked, unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.control.options import PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.python_control import is_linear, linear_table, nonlinear_table

PLANTS = {
    "dc-motor": "fuzzycore.tasks.control.plants.motor:Motor",
    "building": "fuzzycore.tasks.control.plants.building:Building",
    "hvac": "fuzzycore.tasks.control.plants.hvac:HeatedRoom",
}


def make_plant(plant: PlantOptions, scenarios: ScenarioOptions, timeout: float | None = None) -> Plant:
    """`timeout` is for plants that run a user's code. The others always return."""
    if plant.system:
        return _system_plant(plant.system, plant, scenarios, timeout)
    if plant.environment:
        return resolve(f"{__name__}.environment:Environment")(plant, scenarios, timeout)
    if plant.dynamics:
        return resolve(f"{__name__}.function:FunctionPlant")(plant, scenarios, timeout)
    if plant.name is None:
        return resolve(f"{__name__}.linear:LinearPlant")(plant, scenarios)
    name = plant.name.lower().replace("_", "-")
    if name not in PLANTS:
        raise unknown("plant", plant.name, PLANTS)
    return resolve(PLANTS[name])(scenarios)


def _system_plant(name: str, plant: PlantOptions, scenarios: ScenarioOptions, timeout: float | None) -> Plant:
    system, own = resolve(name), {key: value for key, value in plant.given.items() if key != "system"}
    if not hasattr(system, "input_labels"):
        raise InputError(f"{name} is a {type(system).__name__}, and no system of python-control.")
    if is_linear(system):
        return make_plant(checked(PlantOptions, linear_table(system) | own), scenarios)
    functions = {name: system.updfcn, f"{name}.outfcn": system.outfcn}
    if hasattr(
        system, "syslist"
    ):  # Only an interconnection's own methods pass the parameters on to its parts.
        functions = {name: system.dynamics, f"{name}.outfcn": system.output}
    named = {"dynamics": name, "observe": system.outfcn and f"{name}.outfcn"}
    options = checked(PlantOptions, nonlinear_table(system) | named | own)
    return resolve(f"{__name__}.function:FunctionPlant")(options, scenarios, timeout, functions.__getitem__)
