"""Passes over a table's chunks on a cluster, by Ray Data. Each chunk is read on the node that works on it."""

from collections.abc import Callable, Iterator
from typing import Any

import ray
from ray import cloudpickle

from fuzzycore.errors import InputError
from islands.archipelago.runtimes.ray.registry import claiming


def on_cluster(function: Callable[[int], Any], count: int) -> Iterator[Any]:
    """The function's result for each of `count` chunks, in order. Ray Data retries the chunks of a lost node."""

    def work(row: dict[str, Any]) -> dict[str, bytes]:
        try:
            return {"result": cloudpickle.dumps(function(int(row["id"])))}
        except InputError as error:
            return {"result": cloudpickle.dumps(error)}

    context = ray.data.DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_options.preserve_order = True
    with ray.data.DataContext.current(context):
        results = ray.data.range(count, override_num_blocks=count).map(work)
    # Ray takes no CPU from an actor, so beside a search that holds them all these tasks would wait for its end.
    with claiming(count):
        for row in results.iter_rows():
            if isinstance(result := cloudpickle.loads(row["result"]), InputError):
                raise result
            yield result
