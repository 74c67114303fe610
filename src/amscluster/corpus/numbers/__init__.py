"""Reading tables of measurements, for `amscluster table`."""
