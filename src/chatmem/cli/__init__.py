"""The command line. Commands only call the daemon, and print what it answers.

A function in any module here becomes a command with `@root.command("name")`, and a Typer named
`app` becomes a group named after its module. `commands.json`, which is generated, says which module
holds each command, so that only that one is loaded. Modules import each other's helpers, so they
import slow libraries only inside their functions, unless their names start with `_`.
"""
