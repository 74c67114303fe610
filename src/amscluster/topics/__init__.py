"""The topic model: features, views, the tree of topics, their names, and later topics."""
