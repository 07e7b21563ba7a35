from django.dispatch import Signal

# Sent with `project` when its gold, glossary or speech models change, since scores rest on them.
corpus_changed = Signal()

# Sent with `recording` and `old_name`, since experiments choose recordings by name.
recording_renamed = Signal()

# Sent with `project` and `clip_ids` when those clips have new drafts.
drafts_stored = Signal()

# Sent with `speaker` and `old_name` after a naming or a merge. Experiments choose them by name.
speaker_renamed = Signal()

# Sent with `clip_ids` when those clips have been given to someone else.
speaker_changed = Signal()

# Sent with `project` and `clip_ids` when a table has given those clips their gold.
gold_stored = Signal()

# Sent with `project` and `by_name`, in which a receiver may give a name another speaker.
speakers_found = Signal()

# Sent with `model` before its files are given out. A receiver may refuse with InputError.
model_leaving = Signal()
