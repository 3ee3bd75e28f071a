"""Parsers know layout, not meaning: they turn bytes into events."""

from analyzer.records.events import ENTRY_KINDS, Event


def messages_in(text: str) -> list[str]:
    """The messages that signatures would be shown for these log lines."""
    from analyzer.parsers.log import LogParser
    from analyzer.parsers.picking import Markers
    from analyzer.records.events import ParsedFile

    parsed = ParsedFile("")
    parser = LogParser(parsed, Markers(alarms=["\n"], versions=[]))
    parser.feed(f"\n{text}".encode())
    parser.close()
    entries: list[Event] = [event for event in parsed.events if event.kind in ENTRY_KINDS]
    return [entry.message for entry in entries]
