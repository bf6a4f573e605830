"""The compiled loops, and the checked ways to call them."""
