"""Reading a user's table for `load`: bytes to cells, cells to a header and rows, columns to features."""
