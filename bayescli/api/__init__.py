"""What the command line and Python programs both use. The public names are those of `bayescli` itself."""
