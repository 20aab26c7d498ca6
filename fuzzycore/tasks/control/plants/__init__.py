"""The built-in plants, each a module, and the three forms of a user's own."""

from fuzzycore.errors import unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.control.options import PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plant import Plant

PLANTS = {
    "dc-motor": "fuzzycore.tasks.control.plants.motor:Motor",
    "building": "fuzzycore.tasks.control.plants.building:Building",
    "hvac": "fuzzycore.tasks.control.plants.hvac:HeatedRoom",
}


def make_plant(plant: PlantOptions, scenarios: ScenarioOptions) -> Plant:
    if plant.name is None:
        form = "function:FunctionPlant" if plant.dynamics else "linear:LinearPlant"
        return resolve(f"{__name__}.{form}")(plant, scenarios)
    name = plant.name.lower().replace("_", "-")
    if name not in PLANTS:
        raise unknown("plant", plant.name, PLANTS)
    return resolve(PLANTS[name])(scenarios)
