"""What the reports on a user's table and on a sweep compute."""
