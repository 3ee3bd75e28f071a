"""The layouts that ttk writes, in both of its generations."""
