"""What a run returns, and how waivers, baselines and thresholds decide its verdict."""
