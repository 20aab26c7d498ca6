"""Starting a private Ray on this machine, or joining a cluster."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from fuzzycore.errors import InputError
from islands.archipelago.runtimes.processes import ONE_THREAD
from islands.errors import last_error
from islands.process_state import with_environment

_NO_TELEMETRY_OR_UV = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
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
        environment |= ONE_THREAD | _USUAL_PRIORITY | _NO_METRICS
        environment |= {"RAY_AUTH_TOKEN": secrets.token_hex(32), "PYTHONPATH": path}
    was_imported = "ray" in sys.modules
    with ExitStack() as stack:
        stack.enter_context(with_environment(environment))
        import ray

        from islands.archipelago.runtimes.ray import private_api

        if address is None or (on_loopback and was_imported):
            stack.enter_context(private_api.on_loopback())
        if address is None:
            stack.enter_context(private_api.with_own_token())
        stack.callback(ray.shutdown)
        if address is None:
            with private_api.without_api_server():
                _init("local", num_cpus=workers, include_dashboard=False)
        else:
            _join(address)
        yield


def _init(address: str, **options: Any) -> None:
    """`ray.init`, which makes SIGTERM exit at once. Our own handler is put back, so that the front gets written."""
    import ray

    ours = signal.getsignal(signal.SIGTERM) or signal.SIG_DFL
    try:
        try:
            ray.init(address, logging_level=logging.ERROR, **options)
        finally:
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, ours)
    except SystemExit as stop:
        if stop.code != signal.SIGTERM:
            raise
        # The signal came while Ray was starting. If our handler lets the process live, the caller still expects a Ray.
        ray.shutdown()
        signal.raise_signal(signal.SIGTERM)
        _init(address, **options)


def _join(address: str) -> None:
    import ray

    try:
        if address != "auto" and os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
            _check_head(address)
        _init(address)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join Ray at {address}: {last_error(str(error))}") from None


def _check_head(address: str) -> None:
    """Raise ConnectionError unless a head answers. At another open port, Ray itself would retry for minutes."""
    import grpc

    token = os.environ.get("RAY_AUTH_TOKEN", "").strip()
    try:
        with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            call = channel.unary_unary("/ray.rpc.NodeInfoGcsService/GetClusterId")
            call(b"", timeout=10, metadata=[("authorization", f"Bearer {token}")] if token else None)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.UNAUTHENTICATED:
            raise ConnectionError("no head answers there. Give the port of its GCS (usually 6379).") from None
        if token:  # Without one, Ray looks in its token files.
            raise ConnectionError("it wants its token. Put the right one in RAY_AUTH_TOKEN.") from None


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
