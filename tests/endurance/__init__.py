"""A seeded random user of the real window. See docs/performance.md."""
