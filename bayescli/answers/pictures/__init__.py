"""What `--plot` shows, as unrounded data."""
