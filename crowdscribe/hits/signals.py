from django.dispatch import Signal

# Sent with `hit`, inside the transaction that stored its last wanted answer.
hit_finished = Signal()
