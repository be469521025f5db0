// An empty unit: its target builds the precompiled header.
