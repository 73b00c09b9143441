"""Bytes in, one Document out, whatever the format."""

from provkit.sources.formats import is_own_export, read

__all__ = ["is_own_export", "read"]
