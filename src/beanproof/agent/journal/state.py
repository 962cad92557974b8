"""What the journal's records come to: the queue, the writes that stand, and the changes left unfinished."""

from beanproof.agent.journal.stored import Event, Record


class State:
    """The records that are in force, by key and oldest first."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.waiting: dict[str, Record] = {}
        self.declined: dict[str, Record] = {}
        self.standing: dict[str, Record] = {}
        """The intents of the writes that happened and were not undone."""
        self.unfinished: dict[str, Record] = {}
        """Intents that have no outcome yet."""
        self.confirmed: set[str] = set()
        self.listings: list[Record] = []

    def take(self, record: Record) -> None:
        """Apply the next record."""
        self.records.append(record)
        event, key = record.event, record.key
        if event in {Event.QUEUED, Event.DECLINED, Event.WRITTEN}:
            self.waiting.pop(key, None)
        if event is Event.QUEUED:
            self.waiting[key] = record
        elif event is Event.DECLINED and not record.withdrawn:
            self.declined[key] = record
        elif event is Event.LISTED:
            self.listings.append(record)
        elif event is Event.CONFIRMED:
            self.confirmed.add(key)
        elif event in {Event.WRITING, Event.UNDOING}:
            self.unfinished[key] = record
        elif intent := self.unfinished.pop(key, None):
            if event in {Event.WRITTEN, Event.UNDONE}:
                self.standing.pop(key, None)
            if event is Event.WRITTEN:
                self.standing[key] = intent
