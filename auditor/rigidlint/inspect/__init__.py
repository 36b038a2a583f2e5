"""What `inspect` and the HTML report show of a scene: its ledger and its picture."""
