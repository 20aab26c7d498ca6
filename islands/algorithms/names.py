"""The names that a job can choose algorithms by, and what makes each."""

ALGORITHMS = {
    "nsga2": "islands.algorithms.nsga2:Nsga2",
    "moead": "islands.algorithms.moead:Moead",
    "nsga3": "islands.algorithms.nsga3:Nsga3",
    "spea2": "islands.algorithms.spea2:Spea2",
    "spea2-acc": "islands.algorithms.spea2_acc:Spea2Acc",
    "mpaes": "islands.algorithms.mpaes:Mpaes",
    "immune": "islands.algorithms.immune:Immune",
    "pygmo.nsga2": "islands.algorithms.stock:nsga2",
    "pygmo.nsga3": "islands.algorithms.stock:nsga3",
    "pygmo.moead": "islands.algorithms.stock:moead",
    "pygmo.nspso": "islands.algorithms.stock:nspso",
    "pygmo.maco": "islands.algorithms.stock:maco",
}

LINE_UP = ("nsga2", "moead", "spea2", "mpaes", "immune")
MANY_OBJECTIVES_LINE_UP = ("nsga3", *LINE_UP)
