"""Who takes a problem, by the owners in the settings."""

from analyzer.records.report import Assignee, Group, Owners


def people_for(owners: Owners, group: Group) -> list[Assignee]:
    """A problem that clears several operators is none of their people's: it goes to its category's, or to nobody."""
    is_shared = group.operator_at_fault is False and len(group.operators) > 1
    operators = [None] if is_shared or not group.operators else group.operators
    return [owners.of(operator, group) for operator in operators]


def developers(people: list[Assignee]) -> list[str]:
    return list(dict.fromkeys(person.developer for person in people if person.developer))


def leads(people: list[Assignee]) -> list[str]:
    return list(dict.fromkeys(person.pl for person in people if person.pl))
