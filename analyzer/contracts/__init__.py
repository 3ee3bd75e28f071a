"""What the doc, the header and the code of an aclnn API each say about its arguments, and where they differ."""
