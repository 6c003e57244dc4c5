"""Running tasks through a Dask scheduler, with its failures turned into messages."""

import asyncio
import gc
import logging
import os
import pickle
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker, LocalCluster, Security, rpc, wait

from nbsvm_cli import __version__
from nbsvm_cli.core import progress
from nbsvm_cli.errors import NbsvmError

CONNECT_SECONDS = 5
WORKER_SECONDS = 60
POLL_SECONDS = 1
_copies_here: "WeakValueDictionary[str, WorkerCopy]" = WeakValueDictionary()


class WorkerCopy:
    """A worker's copy of a function and its model. Should Dask move a task, its copy joins the one that is there."""

    def __init__(self, token: str, pickled: bytes) -> None:
        self.token, self.size, self.function = token, len(pickled), pickle.loads(pickled)

    def __sizeof__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[Any, ...]:
        return _worker_copy, (self.token, cloudpickle.dumps(self.function))


def _worker_copy(token: str, pickled: bytes) -> WorkerCopy:
    return _copies_here.get(token) or _copies_here.setdefault(token, WorkerCopy(token, pickled))


def _call(copy: WorkerCopy, item: Any) -> Any:
    return copy.function(item)


class Broadcast:
    """A function that is sent to each worker once. Unlike scattered data, a task's result outlives its worker."""

    def __init__(self, connection: "Connection", function: Callable[[Any], Any]) -> None:
        self.function, self._connection = function, connection
        self._token = uuid.uuid4().hex
        self._pickled = connection.submit(bytes, cloudpickle.dumps(function))
        self._copies: dict[str, Future] = {}

    def submit(self, item: Any, worker: str) -> Future:
        if worker not in self._copies:
            self._copies[worker] = self._connection.submit(_worker_copy, self._token, self._pickled, worker=worker)
        return self._connection.submit(_call, self._copies[worker], item, worker=worker)


class Connection(ExitStack):
    """Connects when first used, after a command's own checks. "local" starts a cluster that lasts until the exit."""

    def __init__(self, address: str, local_workers: int) -> None:
        super().__init__()
        self._address, self._local_workers = address, local_workers
        self._latest: Broadcast | None = None

    @cached_property
    def _client(self) -> Client:
        self.enter_context(_quiet())
        target = self._address
        try:
            if target == "local":
                target = self.enter_context(_local_cluster(self._local_workers)).scheduler_address
            else:
                asyncio.run(asyncio.wait_for(_greet(target), CONNECT_SECONDS))
            client = Client(target)
            self.callback(_close, client)
            versions: Any = client.get_versions(packages=["nbsvm_cli"])
        except Exception as error:  # a bad address, missing TLS settings and no answer are all different kinds
            raise NbsvmError(
                f"cannot reach a Dask scheduler at {target} ({str(error).rstrip('.') or 'no answer'}). "
                "Give the address that `dask scheduler` prints, or try --scheduler local."
            ) from None
        for machine, report in {"the scheduler": versions["scheduler"], **versions["workers"]}.items():
            if (version := report["packages"].get("nbsvm_cli")) != __version__:
                installed = f"nbsvm {version}" if version else "no nbsvm"
                raise NbsvmError(
                    f"{machine} has {installed}. Install nbsvm {__version__} on the scheduler and every worker."
                )
        gc.freeze()  # so that the collections in `result` are quick
        self.callback(gc.unfreeze)
        return client

    def broadcast(self, function: Callable[[Any], Any]) -> Broadcast:
        return Broadcast(self, function)

    def submit(self, function: Callable[..., Any], *arguments: Any, worker: str | None = None) -> Future:
        """Start a task, on `worker` for as long as that lives."""
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        key = f"nbsvm{function.__name__}-{uuid.uuid4().hex}"  # Dask would hash the arguments
        with self._reporting():
            return self._client.submit(function, *arguments, key=key, **place)

    def result(self, future: Future) -> Any:
        gc.collect()  # Dask leaves futures and messages in cycles, which hold memory here and on the cluster
        with self._reporting():
            while not future.done():
                try:
                    wait(future, timeout=POLL_SECONDS)
                except TimeoutError:
                    self.workers()
            return future.result()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Yield function(item) in order, taking items only a little ahead of the workers."""
        if self._latest is None or self._latest.function is not function:  # a search maps one function many times
            self._latest = self.broadcast(function)
        broadcast = self._latest
        pending: deque[tuple[str, Future]] = deque()
        for item in items:
            workers = self.workers()
            busy = Counter(worker for worker, future in pending if not future.done())
            worker = min((busy[worker] / threads, worker) for worker, threads in workers.items())[1]
            pending.append((worker, broadcast.submit(item, worker)))
            while len(pending) >= 2 * sum(workers.values()):
                yield self.result(pending.popleft()[1])
        while pending:
            yield self.result(pending.popleft()[1])

    def workers(self) -> dict[str, int]:
        """Return each worker's number of threads, after waiting a while for one if there is none."""
        for waited in range(10 * WORKER_SECONDS):
            with self._reporting():
                if workers := self._client.nthreads():
                    return dict(sorted(workers.items()))
            if waited == 10 * CONNECT_SECONDS:
                progress.warn(
                    f"{self._address}: the scheduler has no workers. Waiting up to {WORKER_SECONDS} s for one."
                )
            time.sleep(0.1)
        raise NbsvmError(f"the scheduler has no workers. Start some with: dask worker {self._address}")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        client = self._client
        try:
            yield
        except KilledWorker:
            raise NbsvmError(
                "one task killed several workers in turn, perhaps for lack of memory. "
                "Use more workers, smaller shards or a higher --memory-limit on `dask worker`."
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise NbsvmError(f"lost the scheduler at {self._address}. Check its log, and run again.") from None


async def _greet(address: str) -> None:
    """A client's own timeout would hold for the whole run, and misses a port that accepts and then stays silent."""
    async with rpc(address, connection_args=Security().get_connection_args("client")) as scheduler:
        await scheduler.identity()


def _close(client: Client) -> None:
    with suppress(OSError):  # a scheduler that has gone needs no goodbye
        client.close(timeout=CONNECT_SECONDS)


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide Dask's own account of the failures that it recovers from, or that are reported here."""
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # see `Broadcast`
            yield
    finally:
        logging.disable(logging.NOTSET)


def _local_cluster(workers: int) -> LocalCluster:
    """Start workers on loopback. They end when this process does, however it does, and get no stderr to say so on."""
    stderr = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere, dask.config.set({"distributed.worker.profile.enabled": False}):
            os.dup2(nowhere.fileno(), 2)
            return LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
