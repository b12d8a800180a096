"""Which sentences get asked about: labelled corpora, and the study that was made of DARC-IT."""
