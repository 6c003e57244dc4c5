"""The one reader of users' text and tables, and the writer of answers."""
