from django.dispatch import Signal

# Sent with `project` when its gold or its speech models change, since scores rest on them.
corpus_changed = Signal()

# Sent with `recording` and `old_name`, since experiments choose recordings by name.
recording_renamed = Signal()

# Sent with `project` and `clip_ids` when those clips have new drafts.
drafts_stored = Signal()

# Sent with `speaker` and `old_name` after a naming or a merge. Experiments choose them by name.
speaker_renamed = Signal()

# Sent with `clip_ids` when those clips have been given to someone else.
speaker_changed = Signal()
