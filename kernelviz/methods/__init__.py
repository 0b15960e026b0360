"""The numerical methods: arrays in, frozen results out."""
