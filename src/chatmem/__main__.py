"""The `chatmem` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    # MCP clients drop a server that starts slowly, so the relay skips the CLI's imports.
    if arguments == ["mcp"]:
        from chatmem.client.relay import serve_stdio

        serve_stdio()
    else:
        from chatmem.cli.app import run

        run(arguments)


if __name__ == "__main__":
    main()
