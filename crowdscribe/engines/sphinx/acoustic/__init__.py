"""The files of a Sphinx acoustic model. pocketsphinx's source is their specification.

pocketsphinx ends the process on a truncated file and follows the offsets in a mangled one. So it
is only ever given bytes that these modules wrote, from values that they checked.
"""
