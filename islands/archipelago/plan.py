"""What a job's islands are: their algorithms, their regions and where their migrants come from."""

from typing import NamedTuple

import pygmo

from fuzzycore.tasks.task import Task
from islands.algorithms.creation import check_algorithm
from islands.algorithms.names import LINE_UP, MANY_OBJECTIVES_LINE_UP
from islands.algorithms.stock import Setting
from islands.archipelago.options import SearchOptions

# From this many objectives on, dominance alone no longer tells members apart.
MANY_OBJECTIVES = 4
_LEAST_POPULATION = 8


class Island(NamedTuple):
    search: int
    algorithm: str
    region: int = 0


class Plan:
    def __init__(self, options: SearchOptions, task: Task) -> None:
        many = len(task.objectives) >= MANY_OBJECTIVES
        names = options.algorithms or task.line_up or (MANY_OBJECTIVES_LINE_UP if many else LINE_UP)
        self.main = options.islands or len(names)
        self.front_size = options.front_size or task.front_size
        self.regions = max(1, min(self.main, self.front_size // _LEAST_POPULATION)) if many else 1
        share = max(-(-self.front_size // self.regions), _LEAST_POPULATION)
        self.population = options.population or (share if many else task.population)
        self.generations = options.generations or task.generations
        # With regions, islands share out the archive's directions. Without, each has one for every member.
        self.directions = self.front_size if many else self.population
        # The islands of the search that gives the results, then one for each search that validates it.
        self.islands = [Island(0, names[at % len(names)], at % self.regions) for at in range(self.main)]
        self.islands += [
            Island(search, names[(search - 1) % len(names)]) for search in range(1, task.searches)
        ]
        self.sources = self._connect(options.topology)
        for name in options.algorithms or ():
            check_algorithm(
                name, Setting(self.generations, self.population, len(task.objectives), 0), task.bounds()
            )

    def _connect(self, topology: str) -> list[list[int]]:
        """Where in an epoch's mail each island's migrants are. They never leave their own search."""
        sources: list[list[int]] = [[] for _ in self.islands]
        if topology == "ring":
            ring = pygmo.topology(pygmo.ring(self.main))
            sources[: self.main] = [ring.get_connections(number)[0].tolist() for number in range(self.main)]
        elif topology == "full" and self.main > 1:
            # The best of what all islands found is what entered the archive, and that is one packet, not n.
            sources[: self.main] = [[0]] * self.main
        return sources
