"""The vault that machines share: its keys, its files, and the rules by which rows merge."""
