"""From term matrices to points."""
