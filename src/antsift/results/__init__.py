"""What a finished job found, as typed data that `reports/` words and a folder stores."""
