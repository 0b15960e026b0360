"""What to try next: the ranges to search, and the choice by expected improvement."""
