"""Running over many files: finding and pairing them, tasks, workers, the cache and the cluster."""
