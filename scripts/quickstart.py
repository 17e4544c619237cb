"""Install chatmem, import some chats and search them."""

import argparse
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

from scripts.installing import ROOT, install_for_use
from scripts.steps import run_step
from scripts.throwaway import Chatmem, download_cache, throwaway_home

SAMPLE = ROOT / "examples/sample.jsonl"
BY_MEANING = "why is my houseplant dying"
BY_IDENTIFIER = "ERR_OSSL_EVP_UNSUPPORTED"


def link_command(program: Path, link: Path) -> str:
    """Link the program unless its name is taken. Returns what to type to run it."""
    if sys.platform == "win32":
        return f'"{program}"'  # A link takes special rights there.
    on_path = shutil.which("chatmem")
    for taken in filter(None, (str(link), on_path)):
        if os.path.lexists(taken) and os.path.realpath(taken) != os.path.realpath(program):
            print(f"{taken} is another program, so no link was made. This chatmem is {program}.")
            return shlex.quote(str(program))
    if not link.is_symlink():
        try:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(program)
        except OSError as error:
            print(f"Could not link {link}: {error.strerror}. This chatmem is {program}.")
            return shlex.quote(str(program))
    if shutil.which("chatmem"):
        return "chatmem"
    print(f"Linked {link}. Add {link.parent} to PATH to run it as `chatmem`.")
    return shlex.quote(str(link))


def _show(chatmem: Chatmem, *arguments: str, remark: str = "") -> None:
    comment = f"  # {remark}" if remark else ""
    print(f"\n$ chatmem {shlex.join(arguments)}{comment}", flush=True)
    chatmem.show(*arguments)


def _search(chatmem: Chatmem, query: str, hits: int, remark: str = "") -> None:
    end_of_options = ["--"] if query.startswith("-") else []
    _show(chatmem, "search", "-n", str(hits), *end_of_options, query, remark=remark)


def _recent_words(chatmem: Chatmem) -> str:
    for info in chatmem.json("list")["conversations"]:
        words = re.findall(r"\w{2,}", info.get("title") or info.get("preview") or "")
        if words:
            return " ".join(words[:6])
    return ""


def _show_history(program: Path, path: str, query: str) -> None:
    chatmem = Chatmem(program)
    _show(chatmem, "import", os.path.abspath(os.path.expanduser(path)))
    query = query or _recent_words(chatmem)
    if query:
        _search(chatmem, query, 3)


def _prepare(chatmem: Chatmem, cache: Path) -> None:
    python = chatmem.program.with_name("python")
    command: list[str | Path] = [python, "-P", ROOT / "scripts/preparing.py", cache]
    output = run_step("Fetching Postgres and the model", command, chatmem.env)
    if output is not None:
        raise SystemExit(output.strip().rpartition("\n")[2] or "The download was interrupted.")


def _show_sample(program: Path) -> None:
    with download_cache(program) as cache, throwaway_home(program, cache) as throwaway:
        # So that the sample is not interrupted by an explanation of telemetry.
        chatmem = Chatmem(program, {**(throwaway.env or {}), "DO_NOT_TRACK": "1"})
        _prepare(chatmem, cache)
        _show(chatmem, "import", str(SAMPLE))
        if chatmem.wait_for_embeddings():
            _search(chatmem, BY_MEANING, 1, "by meaning")
        _search(chatmem, BY_IDENTIFIER, 1, "by identifier")
    print("\nThe sample was in a throwaway home, now removed. Your own memory is untouched.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "path", nargs="?", help="chats to import into your memory (default: a throwaway sample)"
    )
    parser.add_argument("query", nargs="*", help="what to search for (default: a recent title)")
    options = parser.parse_args()
    if options.path and not os.path.exists(os.path.expanduser(options.path)):
        parser.error(f"{options.path} does not exist")
    program = install_for_use(Path.home() / ".local/share/chatmem-app")
    command = link_command(program, Path.home() / ".local/bin/chatmem")
    if options.path:
        _show_history(program, options.path, " ".join(options.query))
    else:
        _show_sample(program)
    print(f"\nTo capture your chats and connect your clients:   {command} init")
    print(f"To import an export of ChatGPT, Claude or Gemini: {command} import FILE")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
