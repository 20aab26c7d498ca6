"""pygmo problems and algorithms as users write them. `CALLS` has what was evaluated in this process."""

import os
import time

import numpy as np
import pygmo

CALLS = []


class Curve:
    def __init__(self, seconds=0.0, fails_above=2.0, hangs_above=2.0, crashes_above=2.0):
        self.seconds, self.limits = seconds, (fails_above, hangs_above, crashes_above)

    def fitness(self, x):
        CALLS.append(tuple(x))
        time.sleep(600 if x[1] > self.limits[1] else self.seconds)
        if x[1] > self.limits[0]:
            raise RuntimeError("the mesh is broken")
        if x[1] > self.limits[2]:
            os._exit(3)
        return [x[0], (1 - x[0]) ** 2 + x[1]]

    def get_bounds(self):
        return [0, 0], [1, 1]

    def get_nobj(self):
        return 2


class InBatches(Curve):
    def fitness(self, x):
        raise AssertionError("only batch_fitness is to be called")

    def batch_fitness(self, flat):
        return np.ravel([Curve.fitness(self, x) for x in flat.reshape(-1, 2)])


class OnALine(Curve):
    """x1 + x2 = 1, or with a power of 2 the unit circle."""

    def __init__(self, power=1):
        self.power = power

    def fitness(self, x):
        CALLS.append(tuple(x))
        return [x[0] ** 2, x[1] ** 2, (x**self.power).sum() - 1]

    def get_nec(self):
        return 1


def loose_line():
    problem = pygmo.problem(OnALine())
    problem.c_tol = 0.1
    return problem


class Mixed(Curve):
    """x2 is a whole number, and x1 is at least 0.25."""

    def fitness(self, x):
        return [x[0] + x[1], (1 - x[0]) ** 2 + (3 - x[1]) ** 2, 0.25 - x[0]]

    def get_bounds(self):
        return [0, 0], [1, 3]

    def get_nic(self):
        return 1

    def get_nix(self):
        return 1


class Looks:
    """Notes what it sees, and tries one point."""

    def evolve(self, population):
        problem = population.problem
        CALLS.append((problem.get_nic(), problem.get_nix(), population.get_f().shape[1]))
        population.set_x(0, [0.25, 0])
        return population


def nsga2():
    return pygmo.nsga2(gen=2)
