"""The categories and causes in each language."""

from analyzer.records.vocabulary import CATEGORIES, CAUSES
from analyzer.records.wording import say

CATEGORY_NAMES = {category: say(f"category_name.{category}") for category in CATEGORIES}
CAUSE_NAMES = {cause: say(f"cause_name.{cause}") for cause in CAUSES}
