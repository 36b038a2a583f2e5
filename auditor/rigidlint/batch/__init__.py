"""Running over many files: finding them, workers, the cache and the cluster."""
