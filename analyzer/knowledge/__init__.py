"""What is known of error codes and versions, read from `patterns/`."""
