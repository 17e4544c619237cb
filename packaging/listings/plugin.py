"""The Claude Code plugin and its marketplace: what `chatmem connect --recall` would set up.

It starts the chatmem on PATH. Fetching one would outlast the client's wait for a server.
"""

from listings.published import KEYWORDS, LICENSE, NEXT_STEP, SUMMARY, Files, Published, as_json
from release import VERSION

_FOLDER = "plugins/chatmem"
_README = """\
{summary}.

Install chatmem first, from {repository}, so that `chatmem` is on your PATH. {next_step}

The plugin gives Claude Code tools that search your past chats, and starts each session with a
digest of the project's recent conversations. `chatmem connect claude-code --recall` does the same,
so use one or the other: with the plugin, run `chatmem disconnect claude-code`.
"""


def plugin_files(published: Published) -> Files:
    about = {"name": "chatmem", "description": f"{SUMMARY}. Needs chatmem on PATH."}
    owner = {"name": published.owner}
    marketplace = {**about, "owner": owner, "plugins": [{**about, "source": f"./{_FOLDER}"}]}
    plugin = {
        **about,
        "version": VERSION,
        "author": owner,
        "homepage": published.repository,
        "repository": published.repository,
        "license": LICENSE,
        "keywords": KEYWORDS,
    }
    server = {"command": "chatmem", "args": ["mcp"]}
    hook = {"type": "command", "timeout": 5, "command": "chatmem hook session-start"}
    documents = {
        ".claude-plugin/marketplace.json": marketplace,
        f"{_FOLDER}/.claude-plugin/plugin.json": plugin,
        f"{_FOLDER}/.mcp.json": {"mcpServers": {"chatmem": server}},
        f"{_FOLDER}/hooks/hooks.json": {"hooks": {"SessionStart": [{"hooks": [hook]}]}},
    }
    readme = _README.format(summary=SUMMARY, repository=published.repository, next_step=NEXT_STEP)
    files: Files = {f"tap/{path}": as_json(document) for path, document in documents.items()}
    return files | {f"tap/{_FOLDER}/README.md": readme}
