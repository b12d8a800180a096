"""How the data folder is kept: its manifest, checksums, lock and permissions."""
