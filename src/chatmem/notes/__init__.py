"""From a model's Summary to a page: rules, coverage, one document model and its renderers."""
