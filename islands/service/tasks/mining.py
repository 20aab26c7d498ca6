"""From a job's options to a mining task."""

import logging
from dataclasses import replace

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.readers.tables import read_table
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.tasks.mining.associations import GRANULARITY, Associations
from fuzzycore.tasks.mining.baskets import from_purchases, read_baskets
from fuzzycore.tasks.mining.options import AssociationOptions, MiningOptions, SubgroupOptions
from fuzzycore.tasks.mining.partitions import Partitions
from fuzzycore.tasks.mining.patterns import split, usable_variables
from fuzzycore.tasks.mining.records import Records, TableRecords, names_items
from fuzzycore.tasks.mining.subgroups import Subgroups
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import Driver, RunStatistics
from islands.archipelago.options import SearchOptions
from islands.archipelago.runtimes.runtime import InProcess
from islands.archipelago.runtimes.stopping import StopRequest
from islands.service.runs.folder import front_csv

log = logging.getLogger(__name__)

# Fixed, so that a resumed run and every worker count arrive at the same terms.
_PARTITION_EPOCHS = 12


def association_task(options: AssociationOptions, search: SearchOptions) -> Associations:
    if options.baskets and not options.lists_purchases:
        return associations_in(read_baskets(_table(options), options.read), options)[0]
    table = read_table(_table(options), options.read)
    options = options.matched_to(table.frame.columns)
    return associations_in(records_of(table, options), options)[0]


def subgroup_task(options: SubgroupOptions, search: SearchOptions) -> Subgroups:
    return Subgroups(read_table(_table(options), options.read, options.target), options)


def records_of(table: Table, options: AssociationOptions) -> Records:
    """What is mined: the baskets of a table of purchases, or else the table's rows."""
    frame = table.frame
    if options.lists_purchases:
        return from_purchases(frame, options.basket, options.item, options.quantity)
    if frame.width <= 4 and any(map(names_items, frame.columns)):
        log.warning("Each row is mined by itself. If rows are purchases, name --basket and --item.")
    return TableRecords(table)


def associations_in(records: Records, options: AssociationOptions) -> tuple[Associations, Front | None]:
    """The task, and the front of partitions if they are learned. The rules use that front's pick."""
    parts = split(records, options.seed)
    # Learned terms stand alone in a condition, so there are fewer and broader ones.
    variables = usable_variables(
        records, options, parts[0], GRANULARITY if options.partitions == "quantiles" else 3
    )
    if options.partitions == "quantiles":
        return Associations(records, variables, parts, options, {}), None
    task = Partitions(records, variables, parts[0])
    coordinator = Coordinator(SearchOptions(seed=options.seed, epochs=_PARTITION_EPOCHS), task)
    Driver(coordinator, RunStatistics(), StopRequest(), None).drive(InProcess(task))
    front = coordinator.front()
    if isinstance(options.partitions, int):
        if options.partitions >= len(front):
            raise InputError(f"The learned partitions are 0 to {len(front) - 1}, not {options.partitions}.")
        front = replace(front, pick=options.partitions)
    log.info("Using number %d of %d learned partitions.", front.pick, len(front))
    return Associations(
        records, front[front.pick], parts, options, {"partitions.csv": front_csv(front)}
    ), front


def _table(options: MiningOptions) -> str:
    if options.table is None:
        raise InputError("The job names no table.")
    return options.table
