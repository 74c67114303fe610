"""amscluster open: a local web server for a run's report, with corrections by hand."""
