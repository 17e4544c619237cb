"""Making notes: extraction, synthesis, the gate, and writing to each target."""
