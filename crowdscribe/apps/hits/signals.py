"""Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

# With `assignment`, when it is submitted or amended.
answer_stored = Signal()
# With `hit_id` and `project`, when a HIT gets its last wanted answer, or one is changed or lost.
answers_changed = Signal()
# With `batch`, when it is extended, paused, resumed or closed.
batch_changed = Signal()
# With `project` and `identity`, before someone is let in. A receiver may refuse with InputError.
joining = Signal()
# With `project` and `typing`, before an unfinished answer is stored. A receiver may change it.
typing_saved = Signal()
# With `link`, `external_id` and `session_id`, before a visit starts. It alone is sent outside any
# transaction, since a receiver may ask the marketplace. It may refuse with InputError.
arriving = Signal()
