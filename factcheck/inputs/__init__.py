"""What is to be checked: rows, chat dialects and conversations."""
