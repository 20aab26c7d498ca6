"""The islands of a search: their number, algorithms, population size, regions and migration topology."""

from typing import NamedTuple

from fuzzycore.tasks.task import Task
from islands.algorithms.creation import check_algorithm
from islands.algorithms.names import DEFAULT_ALGORITHMS, MANY_OBJECTIVE_ALGORITHMS
from islands.algorithms.pygmo_algorithms import AlgorithmParameters
from islands.archipelago.migration import migration_sources
from islands.archipelago.options import SearchOptions
from islands.archipelago.resampling import RESAMPLING_ISLANDS
from islands.archipelago.roles import RESAMPLING

# From this many objectives on, nearly all members are non-dominated, so reference directions guide the search.
MANY_OBJECTIVES = 4
_LEAST_POPULATION = 8


class Island(NamedTuple):
    search: int
    algorithm: str
    region: int = 0  # which share of the reference directions it searches


class Plan:
    """The search options, with the task's defaults in place of those that are unset."""

    def __init__(self, options: SearchOptions, task: Task) -> None:
        many = len(task.objectives) >= MANY_OBJECTIVES
        names = (
            options.algorithms or task.line_up or (MANY_OBJECTIVE_ALGORITHMS if many else DEFAULT_ALGORITHMS)
        )
        self.main_islands = main = options.islands or len(names)  # how many search 0 has
        self.front_size = options.front_size or task.front_size
        self.regions = max(1, min(main, self.front_size // _LEAST_POPULATION)) if many else 1
        region_size = max(-(-self.front_size // self.regions), _LEAST_POPULATION)
        self.population_size = options.population or (region_size if many else task.population)
        self.generations = options.generations or task.generations
        # With many objectives, the islands divide the archive's reference directions among them.
        # Otherwise each island has a direction for every member.
        self.direction_count = self.front_size if many else self.population_size
        # The islands of search 0, and then one for each further search, which gets no migrants.
        self.islands = [Island(0, names[at % len(names)], at % self.regions) for at in range(main)]
        self.islands += [
            Island(search, names[(search - 1) % len(names)]) for search in range(1, task.searches)
        ]
        self.first_resampling = len(self.islands)  # Islands that search resamples come last.
        self.islands += [Island(RESAMPLING, "forward selection")] * (RESAMPLING_ISLANDS * task.has_consensus)
        self.migration_sources = migration_sources(options.topology, main) + [[] for _ in self.islands[main:]]
        parameters = AlgorithmParameters(self.generations, self.population_size, len(task.objectives), seed=0)
        for name in options.algorithms or ():
            check_algorithm(name, parameters, task)
