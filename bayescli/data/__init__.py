"""From arguments, standard input and files to batches of observations."""
