"""What the report and `inspect` say of robots."""
