"""The database's side of sync: its rows as they travel, and what is known of the vault."""
