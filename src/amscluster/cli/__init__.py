"""The amscluster command."""
