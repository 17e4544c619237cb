"""What is kept out of the memory: secrets, and excluded projects and sources."""
