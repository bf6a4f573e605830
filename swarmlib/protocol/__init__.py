"""What notebooks and commands share. Nothing here loads a numerical library."""
