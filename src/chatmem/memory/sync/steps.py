"""One sync, from the survey to the last removal. Cut short anywhere, it can simply be run again."""

from functools import partial

from chatmem.memory.sync import receiving, sending, surveying
from chatmem.memory.sync.exchange import Exchange
from chatmem.store.sql import Connection
from chatmem.store.sync import ledger, queue


def run(exchange: Exchange) -> surveying.Survey:
    survey = surveying.survey(exchange)
    receiving.receive(exchange, survey)
    if exchange.database.write(_collect):
        receiving.sweep(exchange, survey)
        exchange.database.write(partial(ledger.set_sweep_due, due=False))
    sending.send(exchange, survey)
    return survey


def _collect(connection: Connection) -> bool:
    """Returns whether a sweep is due."""
    queue.collect(connection)
    state = ledger.state(connection)
    return bool(state and state.sweep_due)
