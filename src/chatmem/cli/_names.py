"""The names that a shell offers on Tab."""


def sources() -> list[str]:
    from chatmem.clients.registry import watchable_sources

    return watchable_sources()


def connectable_clients() -> list[str]:
    from chatmem.clients.catalog import clients

    return [name for name, client in clients().items() if client.settings]


def all_clients() -> list[str]:
    from chatmem.clients.catalog import clients

    return list(clients())
