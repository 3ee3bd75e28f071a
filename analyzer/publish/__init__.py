"""Files a folder of tickets on GitCode."""
