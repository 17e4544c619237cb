"""The licences of everything that a bundle carries, in one folder with an index."""
