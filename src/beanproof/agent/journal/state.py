"""What the journal's records come to: the queue, the writes that stand, and the changes left unfinished."""

from beanproof.agent.journal.stored import Event, Record


class State:
    """The records of one ledger that are in force, by key and oldest first."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.waiting: dict[str, Record] = {}
        self.queued: dict[str, Record] = {}
        """How each note that has been on the queue last came there, whether it still waits or not."""
        self.imported: dict[str, Record] = {}
        """The rows that an import queued, likewise."""
        self.declined: dict[str, Record] = {}
        self.standing: dict[str, Record] = {}
        """The intents of the writes that happened and were not undone."""
        self.done: list[Record] = []
        """Every write that happened and every no of a person, taken back or not."""
        self.unfinished: dict[str, Record] = {}
        """Intents that have no outcome yet."""
        self.confirmed: set[str] = set()
        self.listings: list[Record] = []
        self.passed_over: set[str] = set()
        """The writes that `undo` has refused once, as they were edited."""
        self.former_names: set[str] = set()

    def take(self, record: Record) -> None:
        """Apply the next record."""
        self.records.append(record)
        event, key = record.event, record.key
        if event is Event.WRITING or event is Event.UNDOING:
            self.unfinished[key] = record
        elif event is Event.QUEUED:
            self._settle(key)
            self.waiting[key] = self.queued[key] = record
            if record.batch.id and record.batch.kind == "import":
                self.imported[key] = record
        elif event is Event.DECLINED:
            self._settle(key)
            if not record.withdrawn:
                self.declined[key] = record
                self.done.append(record)
        elif event is Event.LISTED:
            self.listings.append(record)
        elif event is Event.CONFIRMED:
            self.confirmed.add(key)
        elif event is Event.PASSED_OVER:
            self.passed_over.add(key)
        elif intent := self.unfinished.pop(key, None):
            self._conclude(intent, event)

    def _conclude(self, intent: Record, outcome: Event) -> None:
        key = intent.key
        if outcome is Event.WRITTEN:
            self._settle(key)
            self.standing.pop(key, None)
            self.standing[key] = intent
            self.done.append(intent)
        elif outcome is Event.UNDONE:
            self.standing.pop(key, None)
            self.confirmed.discard(key)
            if intent.requeues:
                self.waiting[key] = self.queued[key] = intent

    def _settle(self, key: str) -> None:
        self.waiting.pop(key, None)
        self.declined.pop(key, None)
