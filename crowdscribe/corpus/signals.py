from django.dispatch import Signal

# Sent with `project` when its gold or its speech models change, since scores rest on them.
corpus_changed = Signal()
