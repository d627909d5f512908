"""What to do, and what to observe next."""
