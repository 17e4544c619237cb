"""The `chatmem` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    # MCP clients drop a server that starts slowly, and wait for a hook, so both skip the
    # CLI's imports.
    if arguments == ["mcp"]:
        from chatmem.client.relay import serve_stdio

        serve_stdio()
    elif arguments[:1] == ["hook"]:
        from chatmem.client.hook import run_hook

        run_hook(arguments[1:])
    else:
        from chatmem.cli.app import run

        run(arguments)


if __name__ == "__main__":
    main()
