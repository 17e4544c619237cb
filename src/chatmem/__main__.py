"""The `chatmem` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if sys.platform == "win32" and sys.stdout is None:
        # A logon task runs pythonw, each of whose children would open a window of its own.
        import subprocess

        command = [sys.executable.replace("pythonw.exe", "python.exe"), "-P", "-m", "chatmem"]
        sys.exit(subprocess.call(command + arguments, creationflags=subprocess.CREATE_NO_WINDOW))
    # MCP clients drop a server that starts slowly, and wait for a hook, so both skip the
    # CLI's imports.
    if arguments == ["mcp"]:
        from chatmem.relay.stdio import serve_stdio

        serve_stdio()
    elif arguments[:1] == ["hook"]:
        from chatmem.relay.hook import run_hook

        run_hook(arguments[1:])
    else:
        import gc

        # Imports make many objects and little garbage.
        gc.set_threshold(50_000)
        from chatmem.cli._running import run

        run(arguments)


if __name__ == "__main__":
    main()
