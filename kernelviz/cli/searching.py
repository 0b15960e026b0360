"""`kernelviz search`: its facts, and the cluster that it may run on."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from kernelviz.cli.choices import choices_from
from kernelviz.data.preparation import prepare
from kernelviz.document.opening import open_path
from kernelviz.engine.reports.report import choice_notes
from kernelviz.errors import KernelvizError, counted
from kernelviz.extras import install_advice
from kernelviz.methods.tuning.search import ROUND, search

CONNECT_SECONDS = 10.0


def search_facts(arguments: Namespace) -> dict[str, Any]:
    document = open_path(arguments.file, choices_from(arguments))
    data = prepare(document.table, document.preparation)
    target, address = data.required_target(), arguments.scheduler
    with nullcontext((None, 1)) if address is None else _cluster(address) as (executor, threads):
        found = search(
            data.points,
            target,
            arguments.seconds,
            executor,
            axes=data.axes,
            round_size=max(ROUND, threads),
            logs=arguments.logs,
        )
    notes = [*choice_notes(document), *data.notes]
    if data.held_out:
        notes.append(f"The search did not see the {counted(len(data.held_out), 'row')} held out.")
    if found[0].rows < len(data):
        notes.append(f"Searched on a sample of {found[0].rows:,} of the {len(data):,} rows.")
    return {
        "rows": found[0].rows,
        "features": list(document.preparation.features),
        "target": target.label,
        "candidates": [{**vars(each), "kernel": str(each.kernel)} for each in found],
        "notes": notes,
    }


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on a Dask cluster, and how many fits it can run at once."""
    try:
        from distributed import Client
    except ImportError:
        raise KernelvizError(f"--scheduler needs Dask. {install_advice('cluster')}") from None
    if not address.strip():  # Given none, Dask would start a cluster of its own.
        raise KernelvizError("--scheduler needs an address, such as tcp://HOST:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise KernelvizError(f"Cannot reach a Dask scheduler at “{address}”: {error}") from None
    # Dask logs a traceback for each attempt to reconnect.
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        if not (threads := sum(client.nthreads().values())):
            raise KernelvizError(f"The Dask scheduler at “{address}” has no workers.")
        yield client.get_executor(pure=False), threads
    except Exception as error:
        if client.status != "running" or isinstance(error, CancelledError | OSError):
            raise KernelvizError(
                f"The Dask scheduler at “{address}” went away during the search. Start it again,"
                " or search without --scheduler."
            ) from None
        if isinstance(error, KernelvizError):
            raise
        raise KernelvizError(
            f"The search failed on the cluster ({type(error).__name__}: {error}). Every worker"
            " and the scheduler need the same version of kernelviz."
        ) from error
    finally:
        with suppress(OSError):
            client.close()
        log.disabled = was_disabled
