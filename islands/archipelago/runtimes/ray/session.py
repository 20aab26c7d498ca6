"""Starting a private Ray on this machine, or joining a cluster."""

import logging
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from unittest.mock import patch
from urllib.parse import urlsplit

from fuzzycore.errors import InputError
from islands.errors import last_error

_NO_TELEMETRY_OR_UV = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
# Ray would give workers so low a priority that any other busy program stalls the search.
_USUAL_PRIORITY = {"RAY_worker_niceness": "0"}
_NO_METRICS = {"RAY_enable_metrics_collection": "0", "RAY_task_events_report_interval_ms": "0"}


@contextmanager
def session(address: str | None, workers: int) -> Iterator[None]:
    """Ray for as long as the block lasts. A Ray that the caller has started is used as it is."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    on_loopback = address is None or (address != "auto" and reach(address))
    environment = _NO_TELEMETRY_OR_UV | (_LOOPBACK if on_loopback else {})
    if address is None:
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        environment |= _ONE_THREAD | _USUAL_PRIORITY | _NO_METRICS
        environment |= {"RAY_AUTH_TOKEN": secrets.token_hex(32), "PYTHONPATH": path}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, environment))
        import ray

        if on_loopback:
            # Ray reads the variable when it is first imported, which may have been before.
            stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
        # Ray would make SIGTERM end the process at once, with the front unwritten.
        stack.enter_context(patch("ray._private.utils.set_sigterm_handler"))
        # Ray keeps the first token that it reads, but a process may use a private Ray and a cluster in turn.
        forget_token = ray._raylet.AuthenticationTokenLoader.instance().reset_cache  # type: ignore[attr-defined]
        forget_token()
        stack.callback(forget_token)
        stack.callback(ray.shutdown)
        if address is None:
            _start(workers)
        else:
            _join(address)
        yield


def _start(workers: int) -> None:
    import ray

    with (
        # The API server asks the cloud's metadata addresses who it is, and no option stops that.
        patch("ray._private.node.Node.start_api_server"),
        # The autoscaler's monitor and the agent's dashboard have nothing to do here, and are slow to start.
        patch("ray._private.node.Node.start_monitor"),
        patch("ray._private.utils.get_dashboard_dependency_error", ImportError),
    ):
        ray.init("local", num_cpus=workers, include_dashboard=False, logging_level=logging.ERROR)


def _join(address: str) -> None:
    import ray

    try:
        if address != "auto":
            _check_head(address)
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join Ray at {address}: {last_error(str(error))}") from None


def _check_head(address: str) -> None:
    """Raise ConnectionError unless a head answers. At another open port, Ray itself would retry for minutes."""
    import grpc
    from ray._private.grpc_utils import init_grpc_channel

    try:
        with init_grpc_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            channel.unary_unary("/ray.rpc.NodeInfoGcsService/GetClusterId")(b"", timeout=10)
    except grpc.RpcError as error:
        if error.code() == grpc.StatusCode.UNAUTHENTICATED:
            raise ConnectionError("it wants its token. Put the right one in RAY_AUTH_TOKEN.") from None
        raise ConnectionError("no head answers there. Give the port of its GCS (usually 6379).") from None


def reach(address: str, usual_port: int | None = None) -> bool:
    """Connect to the address once, and return whether it is on loopback.

    Raises InputError if nothing listens there, where Ray itself would retry for minutes.
    """
    try:
        where = urlsplit(f"//{address}")
        if "://" in address or not (port := where.port or usual_port):
            raise ValueError("write it as HOST:PORT, with the port of the head's GCS (usually 6379)")
        with socket.create_connection((where.hostname, port), timeout=5) as connection:
            return ip_address(connection.getpeername()[0]).is_loopback
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot reach Ray at {address}: {cause}.") from None
