"""Edit the user's PATH for the installer: user_path.py add|remove FOLDER

NSIS cannot do it safely, since it cuts strings at 1,024 characters.
"""

import ntpath
import sys


def edited(path: str, folder: str, *, present: bool) -> str:
    entries = path.split(";") if path else []
    others = [each for each in entries if _plain(each) != _plain(folder)]
    if not present:
        return ";".join(others)
    return path if others != entries else ";".join([*entries, folder])


def _plain(entry: str) -> str:
    return ntpath.normcase(ntpath.normpath(entry))


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    action, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(path, folder, present=action == "add"))
