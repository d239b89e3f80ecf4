"""What every other part stands on: the clock, errors, files, the home folder and secrets."""
