"""What ttk would do with a command: refuse it, or run these cases with these inputs and settings.

Written from ttk's source, in both generations, and independent of the analyzer: nothing here may import it.
The older generation is taken at its last revision. Not covered: what needs an installed CANN or torch
(an API's signature, an operator's definition), and what a plugin does.
"""

from .plans import Plan, PlannedCase, plan
from .refusal import NEWER, OLDER, Refused

__all__ = ["NEWER", "OLDER", "Plan", "PlannedCase", "Refused", "plan"]
