"""Matrix routines that release the GIL and can be cancelled."""
