from django.dispatch import Signal

# Sent with `by_clip`, fusion's results by clip id, inside the transaction that stored them.
# A draft that nobody has answered is not among them.
consensus_saved = Signal()

# Sent with `clip_ids` when fusion has stored or removed their consensus, with the clips locked.
transcripts_changed = Signal()
