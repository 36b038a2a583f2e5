"""Options, where they are looked up, and the installed rules and formats."""
