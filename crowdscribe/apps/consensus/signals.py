from django.dispatch import Signal

# Sent with `by_clip`, fusion's results by clip id, inside the transaction that stored them.
consensus_saved = Signal()
