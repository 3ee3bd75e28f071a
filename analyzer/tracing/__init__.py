"""From a root line to the statement of an operator repository that printed it."""
