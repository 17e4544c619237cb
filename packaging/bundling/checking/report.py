"""Saying what held, and stopping at the first thing that does not."""


def expect(claim: str, holds: object, evidence: object = "") -> None:
    if not holds:
        raise SystemExit(f"FAILED  {claim}\n{evidence}")
    print(f"ok  {claim}", flush=True)
