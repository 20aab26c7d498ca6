"""From a job to its mining task."""

import logging
from dataclasses import replace

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.readers.tables import read_table
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.tasks.mining.associations import GRANULARITY, Associations
from fuzzycore.tasks.mining.baskets import from_purchases, read_baskets
from fuzzycore.tasks.mining.partitions import Partitions
from fuzzycore.tasks.mining.patterns import split, usable_variables
from fuzzycore.tasks.mining.records import Records, TableRecords, names_items
from fuzzycore.tasks.mining.subgroups import Subgroups
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import Driver, Ledger
from islands.archipelago.runtimes.runtime import InProcess
from islands.archipelago.runtimes.stopping import Stop
from islands.service.job import Job
from islands.service.runs.folder import front_csv

log = logging.getLogger(__name__)

# Fixed, so that a resumed run and every worker count arrive at the same terms.
_PARTITION_EPOCHS = 12


def associations(job: Job) -> Associations:
    if job.baskets and not lists_purchases(job):
        return association_task(read_baskets(_table(job), job.read), job)[0]
    table = read_table(_table(job), job.read)
    job = job.matched_to(table.frame.columns)
    return association_task(records_of(table, job), job)[0]


def subgroups(job: Job) -> Subgroups:
    return Subgroups(read_table(_table(job), job.read, job.target), job)


def lists_purchases(job: Job) -> bool:
    return bool(job.basket or job.item or job.quantity)


def records_of(table: Table, job: Job) -> Records:
    frame = table.frame
    if lists_purchases(job):
        return from_purchases(frame, job.basket, job.item, job.quantity)
    if frame.width <= 4 and any(map(names_items, frame.columns)):
        log.warning("Each row is mined by itself. If rows are purchases, name --basket and --item.")
    return TableRecords(table)


def association_task(records: Records, job: Job) -> tuple[Associations, Front | None]:
    """The task, and the front of partitions if they are learned. Its pick is the one that the rules use."""
    parts = split(records, job.seed)
    # Learned terms stand alone in a condition, so there are fewer and broader ones.
    variables = usable_variables(records, job, parts[0], GRANULARITY if job.partitions == "quantiles" else 3)
    if job.partitions == "quantiles":
        return Associations(records, variables, parts, job, {}), None
    task = Partitions(records, variables, parts[0])
    coordinator = Coordinator(Job(seed=job.seed, epochs=_PARTITION_EPOCHS), task)
    Driver(coordinator, Ledger(), Stop(), None).drive(InProcess(task))
    front = coordinator.front()
    if isinstance(job.partitions, int):
        if job.partitions >= len(front):
            raise InputError(f"The learned partitions are 0 to {len(front) - 1}, not {job.partitions}.")
        front = replace(front, pick=job.partitions)
    log.info("Using number %d of %d learned partitions.", front.pick, len(front))
    return Associations(records, front[front.pick], parts, job, {"partitions.csv": front_csv(front)}), front


def _table(job: Job) -> str:
    if job.table is None:
        raise InputError("The job names no table.")
    return job.table
