"""From users' files to an output folder: cluster, predict and split."""
