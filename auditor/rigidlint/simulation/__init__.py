"""Running a scene in an engine, and measuring what happens. `rules/trials.py` judges that."""
