"""What a self-contained bundle carries, so that its first run needs no network."""

from pathlib import Path

# Inside the package, where only someone who could change the code can put programs.
CARRIED = Path(__file__).parent.parent / "carried"


def postgres_folder(major: int) -> Path:
    return CARRIED / f"postgres-{major}"


def models_folder() -> Path:
    return CARRIED / "models"


def postgres_packages(major: int) -> list[Path]:
    """Empty outside a bundle, and for a major version that it does not carry."""
    files = postgres_folder(major).glob("*")
    # Not the ._ files that macOS leaves on other file systems.
    return sorted(file for file in files if not file.name.startswith("."))
