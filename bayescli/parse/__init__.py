"""From what was typed to a Problem."""
