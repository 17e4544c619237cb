"""Building the wheel, the bundles, the system packages and their repositories."""
