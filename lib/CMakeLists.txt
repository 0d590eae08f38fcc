# Each library uses only those above it.

