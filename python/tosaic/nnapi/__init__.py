"""Runs Android's NNAPI test specs: `python -m tosaic.nnapi PATH...`.

A spec is a Python program, and running it runs that program.
"""
