"""CMU Sphinx, through pocketsphinx."""
