"""How clients start a daemon on demand: detached, and leaving again when idle."""

import os

if __name__ == "__main__":
    if os.fork():
        os._exit(0)
    os.setsid()
    # A pipe inherited from the client would stay open for as long as the daemon lives.
    os.closerange(3, 4096)

    from chatmem.host.paths import Paths
    from chatmem.server.daemon import run_daemon

    run_daemon(Paths.from_environment(), on_demand=True)
